list(APPEND booted_apart RoceHost.* RoceCable.* RoceSweep.*)
add_boot(lab.roce RoceHost.*:RoceCable.*:RoceSweep.*)
