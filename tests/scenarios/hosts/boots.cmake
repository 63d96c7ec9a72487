list(APPEND booted_apart Installation.*)
add_boot(installation Installation.* --systemd --hcas 35)
