pmactl(8)

# NAME

pmactl - read InfiniBand and RoCE port counters, and control pmad

# SYNOPSIS

*pmactl* *status*|*reload*|*doctor*|*sweep* [_OPTION_]...

*pmactl* *query*|*reset*|*watch*|*bench* [_OPTION_]... _TARGET_ [_PORT_]

# COMMANDS

*status*
	Show each port that *pmad*(8) serves: state, QPs, counter source, requests and drops.

*reload*
	Make the daemon read its configuration again, and fail with the reason if it is refused. Root only.

*doctor*
	Find who answers PerfMgt on each local port by asking it, and list what needs mending. Needs no daemon.

*query*
	Read a port's counters since their last reset, and say who answered.

*reset*
	Clear PortCounters and PortCountersExtended. Goes to another port than _TARGET_ only with *--follow*.

*watch*
	Show a port's rates and new errors, live.

*sweep*
	Read every port of the subnet as stock programs see it, and list those with errors, worst first.

*bench*
	Measure an agent's rate, loss and latency.

_TARGET_ is a LID, a port GUID with *-G*, a GID, or on RoCE an IPv4 or IPv6 address. _PORT_ defaults to the port
that _TARGET_ addresses; 255 is the sum of a switch's ports.

# OPTIONS

Options follow the command. Numbers are decimal, or hexadecimal after 0x.

*--json*
	Print JSON. *watch* and a repeated *sweep* print one object on each line.

*--socket* _PATH_
	The daemon's socket, instead of /run/pmad/control.

*-C* _DEVICE_, *-P* _N_
	The local device and port. The default is the first active one.

*-t* _MS_
	Time to wait for a reply, within which a request is sent three times. Default 1000.

*-G*
	_TARGET_ is a port GUID.

*--sl* _N_, *--pkey* _KEY_
	The service level and the partition.

*--agent* pmad|standard
	Use this agent only. The default is pmad where there is one.

*--transport* ud|umad
	Send this way only. The default is a UD QP, which needs CAP_NET_RAW, and else umad.

*--node-name-map* _FILE_
	Name nodes from _FILE_, in the format of infiniband-diags.

*-i* _SECONDS_, *-c* _N_
	For *watch* and *sweep*: the time between rounds, and their number. For *bench*, *-c* counts requests.

*--load-cache* _FILE_
	For *sweep*: take the topology from *ibnetdiscover --cache* _FILE_.

*-a*, *--prometheus*
	For *sweep*: list ports without errors too, or print Prometheus text.

*-w* _N_, *-d* _SECONDS_, *--qp* _N_
	For *bench*: requests in flight (default 1, at most 512), duration (default 3), and a QP to send to
	without asking for a redirect.

# EXIT STATUS

0 on success, 1 on failure or when *doctor* finds something to mend, 2 for wrong usage, 3 when a sweep is partial.

# EXAMPLES

```
pmactl query 4 1
pmactl watch -C rxe0 192.0.2.7
pmactl sweep --interval 10
```

# SEE ALSO

*pmad*(8), *perfquery*(8), *ibqueryerrors*(8), *ibnetdiscover*(8)
