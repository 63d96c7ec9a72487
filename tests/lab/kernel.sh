# shellcheck shell=bash disable=SC2154 # here, arch and series are lab's
# The part of `lab` that fetches a kernel and builds modules for it. Kernels are unpacked, not installed, so the
# host's boot set-up stays as it is.

caches=${XDG_CACHE_HOME:-$HOME/.cache}/softib-lab

# 6.1 is the one whose headers are installed. Those of 6.12 would install their kernel, so they are unpacked too.
find_release() {
  if [[ $series == 6.1 ]]; then
    find /usr/src -maxdepth 1 -name "linux-headers-6.1.*[0-9]-$arch" -printf '%f\n'
  else
    compgen -G "$caches/$series.*-$arch/image" || apt-cache depends "linux-headers-$series-$arch" || true
  fi | { grep -oE "$series\.[0-9][^/]*-$arch" || true; } | sort -V | tail -1
}

unpack() {
  apt-get -qq download "$@" 2> >(grep -v unsandboxed >&2)
  for package; do dpkg -x "$package"_*.deb kernel; done
  rm ./*.deb
}

number_at() { od -An -j "$2" -N "$3" -t "u$3" "$1"; }

# The compressed kernel in a bzImage, by the x86 boot protocol's header, without the size that is appended to it.
payload_of() {
  local start=$((($(number_at "$1" 0x1f1 1) + 1) * 512 + $(number_at "$1" 0x248 4)))
  dd if="$1" iflag=skip_bytes,count_bytes bs=1M skip="$start" count=$(($(number_at "$1" 0x24c 4) - 4)) status=none
}

unpack_kernel() (
  cd "$cache" || exit
  unpack "linux-image-$release"
  if [[ $headers == "$cache"/* ]]; then
    unpack "linux-headers-$release" "linux-headers-${release%-*}-common" "linux-kbuild-${release%-*}"
    sed -i "s|/usr/src/|$cache/kernel&|" "$headers/Makefile"
    rm -f "$headers/vmlinux" # with it, a module's build would want pahole
  fi
  rm -rf "kernel/lib/modules/$release"/kernel/{sound,drivers/{gpu,media,scsi,net/{ethernet,wireless}}} # depmod is slow
  /sbin/depmod -b kernel "$release"
  # Unpacking itself would take the emulated kernel half of each boot.
  local packed=kernel/boot/vmlinuz-$release
  if [[ $arch != amd64 ]]; then
    cp "$packed" image.new
  elif grep -q CONFIG_KERNEL_XZ=y "kernel/boot/config-$release"; then
    payload_of "$packed" | xz -dc >image.new
  else
    payload_of "$packed" | zstd -dc >image.new
  fi
  mv image.new image
)

digest() { cat "$@" | sha256sum | cut -c1-12; }

# built DIR: prints a folder that holds the module of DIR.
built() (
  out=$cache/module-$(digest "$1"/{Kbuild,*.[ch]})
  if [[ ! -d $out ]]; then
    work=$(mktemp -d "$cache/build-XXXX"); trap 'rm -rf "$work"' EXIT
    cp --no-preserve=mode "$1"/{Kbuild,*.[ch]} "$work"
    make -s -j"$(nproc)" -C "$headers" M="$work" KCFLAGS=-Werror modules 2>&1 | { grep -v BTF >&2 || true; } ||
      fail "the module in $1 does not build"
    strip --strip-debug "$work"/*.ko
    find "$work" -type f ! -name '*.ko' -delete
    mv -T "$work" "$out" || [[ -d $out ]] # another run may have been first
  fi
  echo "$out"
)

build_initrd() (
  root=$(mktemp -d); trap 'rm -rf "$root"' EXIT
  mkdir "$root"/{bin,modules}
  cp /bin/busybox "$root/bin/"
  install -m755 "$here/init" "$root/"
  softib=$(built "$here/softib")
  cp "$softib/softib.ko" "$root/"
  for module in virtio_pci virtio_console 9pnet_virtio 9p overlay crc32_generic veth bonding ib_umad rdma_rxe; do
    /sbin/modprobe -d "$cache/kernel" -S "$release" --show-depends "$module"
  done | awk '$1 == "insmod" && !seen[$2]++ { print 100 + NR, $2 }' |
    while read -r order path; do xz -dcf "$path" >"$root/modules/$order.ko"; done
  (cd "$root" && find . | cpio --quiet -o -H newc) >"$initrd.new"
  mv "$initrd.new" "$initrd"
)

# Leaves the kernel in $cache/image, and its first files in $initrd.
prepare_kernel() {
  release=$(find_release)
  [[ $release ]] || fail "no headers for Linux $series; run apt-get update and scripts/install-packages lab"
  cache=$caches/$release
  headers=/usr/src/linux-headers-$release
  [[ $series == 6.1 ]] || headers=$cache/kernel$headers
  initrd=$cache/initrd-$(digest "$here"/softib/* "$here"/{init,kernel.sh})
  mkdir -p "$cache"
  (
    flock 9
    [[ -f $cache/image ]] || unpack_kernel
    [[ -f $initrd ]] || build_initrd
  ) 9>"$cache/lock"
}
