list(APPEND booted_apart Installation.* SweepUnit.* ManyHosts.* Sanitized.*) # tests/sanitize boots the last
# Installation comes first, because it needs a host that has never had the package.
add_boot(lab.many-hosts "Installation.*;SweepUnit.*:ManyHosts.*" --systemd --hcas 35)
