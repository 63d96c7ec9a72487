list(APPEND booted_apart SweepUnit.*)
add_boot(sweep-unit SweepUnit.* --systemd)
