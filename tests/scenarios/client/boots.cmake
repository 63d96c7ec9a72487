set(client_suites Client.* Following.* InBand.* Links.* Sending.* Sweep.*)
list(APPEND booted_apart ${client_suites})
list(JOIN client_suites : client_filter)
add_boot(lab.client ${client_filter})
