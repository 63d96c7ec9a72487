pmactl(8)

# NAME

pmactl - read InfiniBand and RoCE port counters, and control pmad

# SYNOPSIS

*pmactl* *status*|*reload*|*sweep* [_OPTION_]...

*pmactl* *doctor*|*check*|*events* [_OPTION_]... [_TARGET_]

*pmactl* *query*|*watch* [_OPTION_]... [_TARGET_ [_PORT_]]

*pmactl* *reset*|*bench* [_OPTION_]... _TARGET_ [_PORT_]

# COMMANDS

*status*
	Show each port that *pmad*(8) serves: state, QPs, counter source, requests and drops.

*reload*
	Make the daemon read its configuration again, and fail with the reason if it is refused. Root only.

*doctor*
	Find who answers PerfMgt on each local port by asking it, and list what needs mending. Needs no daemon.
	With a _TARGET_, examine that port from the wire, in each partition.

*check* [*-C* _DEVICE_[/_PORT_]]... [*--since* _WHEN_] [*--expect-rate* _GBPS_] [*--threshold-file* _FILE_] [*-v*] [*--nagios*]
	Say in one line whether this host's links are good, and were during a window. _WHEN_ is 90s, 15m (the
	default), 2h, 7d, @EPOCH or ISO 8601. *-C* takes globs; the default is the ports that have been active in
	this boot. It needs no privilege and sends nothing. With no daemon it judges state and rate alone.

*events* [*-C* _DEVICE_[/_PORT_]]... [*--since* _WHEN_] [*-f*]
	Print what has happened to this host's links in this boot: flaps, changes, errors, resets and Sets. *-f*
	keeps printing new events.

*query*
	Read a port's counters since their last reset, and say who answered.

*reset*
	Clear a port's counters. Goes to another port than _TARGET_ only with *--follow*.

*watch*
	Show a port's rates and new errors, live.

*sweep*
	Discover the subnet, read its links and counters as stock programs see them, and list the bad cables, worst first.

*bench*
	Measure an agent's rate, loss and latency.

_TARGET_ is a LID, a node's name, a port GUID with *-G*, a GID, or on RoCE an IPv4 or IPv6 address. Without one, *query*
and *watch* read the local port, even while it is down. _PORT_ defaults to the port that _TARGET_ addresses. *all* is
the sum of a switch's ports, and for *reset* each of them.

# OPTIONS

Options follow the command; *-C*, *-P*, *-t* and *--socket* may also stand before it. Numbers are decimal, or hexadecimal after 0x.

*--json*
	Print JSON. *events*, *watch* and a repeated *sweep* print one object on each line.

*--socket* _PATH_
	The daemon's socket, instead of /run/pmad/control.

*-C* _DEVICE_[/_N_], *-P* _N_
	The local device and port. The default is the first active one, or for an IP address the one that the route picks.

*-t* _MS_
	Time to wait for a reply, within which a request is sent three times. Default 1000.

*-G*
	_TARGET_ is a port GUID.

*--sl* _N_, *--pkey* _KEY_
	The service level and the partition.

*-y* _KEY_
	The M\_Key for discovery. The default is *m\_key* in /etc/infiniband-diags/ibdiag.conf.

*--agent* pmad|standard|both
	Use this agent only. The default is pmad where there is one. Only *reset* takes both.

*--driver*, *--totals*
	For *query* and *watch*: add the driver's hw\_counters, and show pmad's totals, which no reset touches.

*--device* _DEVICE_[/_N_], *--whole-host*
	Ask about another port of _TARGET_'s host, or with *check* and *events* about all of them. With a _TARGET_,
	*-C* always names the local port.

*--qp* _N_
	Send to this QP, without discovery or a redirect.

*--clear-errors*
	For *reset*: clear the error counters and PortXmitWait, and not the traffic. For *sweep*: after the report, do
	so on every port.

*--transport* ud|umad
	Send this way only. The default is a UD QP, which needs CAP_NET_RAW, and else umad.

*--node-name-map* _FILE_
	Name nodes from _FILE_, in the format of infiniband-diags. Default /etc/rdma/ib-node-name-map.

*-i* _SECONDS_, *-c* _N_
	For *watch* and *sweep*: the time between rounds, and their number. For *bench*, *-c* counts requests.

*-w* _N_, *-d* _SECONDS_
	For *bench*: requests in flight (default 1, at most 512) and duration (default 3).

# OPTIONS OF SWEEP

*--load-cache* _FILE_
	Expect the nodes and cables of *ibnetdiscover --cache* _FILE_.

*--since* _FILE_
	Show only what is new since _FILE_, an earlier output of *--json*.

*--threshold-file* _FILE_, *-s* _NAME_,...
	As for *ibqueryerrors*(8): counts that are no fault, and counters that are not judged.

*--fec*
	Read FEC's counters on ports without errors too.

*--agent* pmad|standard
	Read hosts through pmad where there is one. That is the default only with *--hosts*.

*--hosts* _FILE_
	Sweep RoCE: _FILE_ has one address, host name or CIDR range on each line.

*--check*, *--window* _WHEN_
	Exit with 4 if there is a fault. Through pmad, each host gives its verdict, as for *check --since* _WHEN_.

*-a*
	List every cable and every note.

*--prometheus*
	Print Prometheus text.

*--output* _FILE_
	Replace _FILE_ by rename after each round, instead of printing.

# EXIT STATUS

0 on success, 1 on failure or when *doctor* finds something to mend, 2 for wrong usage, 3 when a sweep is partial,
4 when *sweep --check* finds a fault.

*check* exits 0 if healthy or with warnings, 1 if unhealthy and 2 if unknown. With *--nagios* it exits 0 if healthy,
1 with warnings, 2 if unhealthy and 3 if unknown.

# EXAMPLES

```
pmactl query node042
pmactl watch -C mlx5_0/1
pmactl sweep --json --output good.json
pmactl sweep --since good.json --check
```

# SEE ALSO

*pmad*(8), *perfquery*(8), *ibqueryerrors*(8), *ibnetdiscover*(8)
