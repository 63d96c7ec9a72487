list(APPEND booted_apart SweepUnit.* ManyHosts.*)
add_boot(sweeps SweepUnit.*:ManyHosts.* --systemd --hcas 35)
