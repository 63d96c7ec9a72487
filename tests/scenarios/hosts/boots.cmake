list(APPEND booted_apart Installation.* Sanitized.*) # tests/sanitize boots the latter
add_boot(installation Installation.* --systemd --hcas 35)
