#!/bin/sh
# For /etc/infiniband/. It must not wait, because pmad starts only after openibd has.
for unit in pmad.service pmad-sweep.service; do
  if systemctl --quiet is-enabled $unit; then systemctl --no-block start $unit; fi
done
# An instance that is enabled has a link here.
for link in /etc/systemd/system/multi-user.target.wants/pmad-sweep@*.service; do
  if [ -L "$link" ]; then systemctl --no-block start "${link##*/}"; fi
done
