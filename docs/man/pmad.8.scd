pmad(8)

# NAME

pmad - InfiniBand performance management agent

# SYNOPSIS

*pmad* [_OPTION_]...

# DESCRIPTION

*pmad* registers as the PerfMgt agent on QP1, redirects clients to a UD QP of its own, and serves port counters
there. Counters are 64-bit totals that never go down; a reset moves a baseline and leaves the hardware alone.
It also keeps each link's history, across boots, for *pmactl check* and *pmactl events*.

Where the driver answers PerfMgt itself (mlx5, mlx4, mthca, qib), stock programs keep talking to the driver, and
only *pmactl*(8) reaches *pmad*. *pmactl doctor* says which holds for each port.

*pmad* runs in the foreground. It logs to the journal under systemd, and to standard error otherwise. A port that
cannot be served gets one message and is tried again; the others go on.

# OPTIONS

*--config* _FILE_
	Read _FILE_ instead of /etc/pmad/pmad.toml. See *pmad.toml*(5). Flags override the file.

*--check-config*
	Check the configuration, print the effective settings, and exit. No device is needed.

*--port* _DEVICE_[/_N_]
	Serve this port, and not the default of every InfiniBand port of a physical function. Repeatable. Takes
	globs and port GUIDs too. RoCE ports and virtual functions are served only when named.

*--log-level* _LEVEL_
	trace, debug, info, warning, error, critical or off.

*--state-dir* _DIR_
	Keep totals and baselines in _DIR_ instead of /run/pmad.

*--memory-dir* _DIR_
	Keep events, and what is expected of each port, in _DIR_ instead of $STATE_DIRECTORY or /var/lib/pmad.
	While that cannot be written, they go to the state folder.

*--socket* _PATH_
	Listen for *pmactl* on _PATH_ instead of /run/pmad/control.

*--version*, *--help*
	Print, and exit.

# SIGNALS

*SIGHUP* applies the whole configuration file, or none of it. *SIGTERM* and *SIGINT* stop the daemon.

# EXIT STATUS

0 after a signal to stop, 1 on a fatal error, 2 for a wrong flag, 78 for a bad configuration. When systemd
restarts it with a bad one, it reports that and runs on the last good one, which it keeps in the state folder.

# PRIVILEGES

Access to /dev/infiniband/umad\*, which the udev rule gives to the group pmad, and CAP_NET_RAW for Q_Key
0x80010000. Without the capability, *pmad* serves on QP1 without redirect. *take_over* needs
/dev/pmad_take_over, which the group has too.

# SEE ALSO

*pmactl*(8), *pmad.toml*(5), *perfquery*(8), *opensm*(8)
