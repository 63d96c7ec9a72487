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

# TOTALS

In doubt, pmad counts too little. When a source's value falls, pmad looks at what follows.

The value is back within 1.2 s
	pmad takes it for a misreading, and adds nothing for it.

It stays down
	pmad takes it for a reset, and adds the new value. Until then the total stands still.

It stays down, at more traffic than the link could have carried since a reset
	pmad adds nothing.

It is a counter in mlx5's *hw\_counters*, a short step past 2^32
	pmad takes it for a wrap.

pmad cannot see what was counted between its last sample and a reset. Nor can it see a reset after which the counter
passed its old value within 1.2 s, or before the next sample.

A counter's file that is missing, fails or holds no number affects its own counter alone. The counter keeps its last
good value, the failure is logged once, and retries back off: to 1 s for a missing file, and to 60 s for other
failures and for a file that sysfs has never had. Each refused read is a line in the kernel's log, so a counter that
was refused on its first two tries is left alone until a reload or a replug.

A GUID does not identify a port: virtual functions have 0 until one is set, and RoCE devices make theirs from a MAC
address. So totals belong to a GUID, a port number and a place: the device on its bus, or the network interface of
an *rxe* link. They carry on through a replug and a rename, and start again if any of the three changes. A port's
history follows its adapter further, also to another PCI address.

# EVENTS

A flap between two samples is found by LinkDownedCounter, and on a served port whose counter is absent or saturated
by the driver's events. On RoCE it is found by the physical link-downs among the interface's *ethtool -S*
statistics, and otherwise by its *carrier\_down\_count*, which a new MTU can raise too.

In a flood of Sets, all are counted, but only two senders' addresses are kept for every 5 s.

In the journal each event also has *PMAD\_EVENT*, *PMAD\_COUNT*, *PMAD\_COUNTER*, *RDMA\_DEVICE* and *RDMA\_PORT*,
as in *journalctl -u pmad PMAD\_EVENT=link\_down*. Each kind and counter of a port gets five lines at once and then
one every 30 s, which sums what was held back.

History is kept on the monotonic clock, and shown by the wall clock as it is set now, or as it was last set in an
earlier boot. A time from before a step of the wall clock in this boot still names the moment when the clock showed
it; if it did so twice, the later one.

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

*pmactl*(8), *pmad.toml*(5), *pmad-files*(5), *pmad-protocol*(7), *perfquery*(8), *opensm*(8)
