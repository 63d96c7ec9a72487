pmactl(8)

# NAME

pmactl - judge InfiniBand and RoCE links, read their counters, and control pmad

# SYNOPSIS

*pmactl* *status*|*reload*|*forget*|*sweep*|*audit*|*faults*|*comments* [_OPTION_]...

*pmactl* *doctor*|*check*|*events* [_OPTION_]... [_TARGET_]

*pmactl* *query*|*watch*|*cable* [_OPTION_]... [_TARGET_ [_PORT_]]

*pmactl* *reset*|*bench* [_OPTION_]... _TARGET_ [_PORT_]

*pmactl* *explain* [_OPTION_]... [*-w* _HOSTS_|*--job* _ID_|_NODE_ [_PORT_]]

*pmactl* *route* [_OPTION_]... _A_ _B_

*pmactl* *ack*|*resolve*|*forget-cable* [_OPTION_]... _NODE_ [_PORT_]

*pmactl* *downtime* [_OPTION_]... _NODES_...

# COMMANDS FOR A HOST

*status*
	Show each port that *pmad*(8) serves: state, QPs, counter source, requests and drops.

*reload*
	Make the daemon read its configuration again, and fail with the reason if it is refused. Root only.

*doctor*
	Find who answers PerfMgt on each local port by asking it, and list what needs mending. It needs no daemon.
	With a _TARGET_, examine that port from the wire, and say whether its device serves its physical layer.

*check*
	Say in one line whether this host's links are good, and were during a window. It needs no privilege and
	sends nothing. With no daemon it judges state and rate alone. With a _TARGET_, ask that host in band.

*events*
	Print what has happened to this host's links, in this boot and earlier ones: flaps, changes, errors, resets
	and Sets. *-f* keeps printing new events.

*forget*
	After a planned change, accept the present state, link rate, PCIe links, bond members and set-up as right. *-C* names ports; the
	default is all. The events are kept. Root only.

# COMMANDS FOR A PORT

*query*
	Read a port's counters since their last reset, and say who answered.

*reset*
	Clear a port's counters. It goes to another port than _TARGET_ only with *--follow*. Where a host has a pmad
	that does not answer, or may have one, it clears the hardware only with *--agent standard*.

*watch*
	Show a port's rates and new errors, live.

*cable*
	Show both ends of one cable, from NVIDIA's firmware: serial number, temperature, power, FEC, bit error
	rates, and why the link last went down. A switch needs a _PORT_. *-i* reads twice, and gives the rates of the
	time between. *--plane* _N_ reads one plane of an XDR adapter's port, from 1, and not all of it. Without a
	_TARGET_, it also reads a local port that is not active, apart from its error rates. On RoCE it reads the module
	of a local port, or of the interface that _TARGET_ names, and needs CAP\_NET\_ADMIN.

*bench*
	Measure an agent's rate, loss and latency.

_TARGET_ is a LID, a GUID, a GID, a node's name, or on RoCE an IPv4 or IPv6 address. A name is the node's description
or its entry in the node name map, in any case, and with or without a domain or a managed switch's model. Without one, the
local port is meant, even while it is down. A host's name stands for all its rails: *check* and *events* cover the
whole host, and *reset* refuses a host that has several adapters. _PORT_ defaults to the port that _TARGET_ addresses.
*all* is the sum of a switch's ports, and for *reset* each of them.

# COMMANDS FOR A FABRIC

*sweep*
	Discover the subnet, read its links and counters, and list the bad cables, worst first. It also checks that one
	master subnet manager answers.

*audit*
	Check the subnet's managers, routes, credit loops, partitions, link settings, addresses and firmware. It changes
	nothing and reads no counters. It takes *-a*, *--html*, *--prometheus*, *--subnet*, *--output* and *--from* as
	*sweep* does.

*faults*
	List the open faults from the fabric's record, then the known ones, and the age of the last round. It needs no
	fabric, daemon or privilege.

*explain*
	Say from the fabric's record whether the links that some hosts may use had a fault. Without hosts, rank the
	fabric's cables by their faults. With a _NODE_ and its _PORT_, tell that cable's story. It needs no fabric,
	daemon or privilege.

*route*
	Show the path each way between two hosts or nodes, with each link's rate and findings.

*ack*
	Acknowledge the open fault at a port, or all at a node or a host list, or that of the 'subnet manager'. It raises no alert until *--until*, or until it
	gets worse.

*downtime*
	Say that hosts or switches are under maintenance. _NODES_ are names, GUIDs or host lists.

*resolve*
	Say that the open faults there were mended, or with *--rate-is-right* that one link is meant to run as it does.

*comments*
	List what *ack*, *downtime* and *resolve* have said, or take it back. These need the right to write the record.

*forget-cable*
	Make the recorder forget a cable that was removed on purpose. Without _PORT_, it forgets all the node's dead
	cables.

# OPTIONS

Options follow the command; *-C*, *-P*, *-t* and *--socket* may also stand before it. Numbers are decimal, or hexadecimal
after 0x. _WHEN_ is a span back from now such as 90s, 15m or 7d, @EPOCH, or ISO 8601.

*--json*
	Print JSON; see *pmad-json*(5). *events*, *watch* and a repeated *sweep* print one object on each line.

*--socket* _PATH_
	The daemon's socket, instead of /run/pmad/control.

*-C* _DEVICE_[/_N_], *-P* _N_
	The local device and port. The default is the first active one, or for an IP address the one that the route picks.

*-t* _MS_
	Time to wait for a reply, within which a request is sent three times. Default 1000. A command that needs pmad,
	or that resets counters, waits this long before it takes pmad for absent.

*-G*
	_TARGET_ is a port GUID, for the subnet manager to look up.

*--sl* _N_, *--pkey* _KEY_
	The service level and the partition.

*-y* _KEY_
	The M\_Key of every port, or with *--m-keys* of those that the file lacks.

*--m-keys* _FILE_, *--pm-keys* _FILE_
	The M\_Keys and the PM keys, with a port GUID and its key on each line. Default guid2mkey, unless there is a *-y*,
	and guid2pmkey. Both are in OpenSM's cache folder, which is $OSM\_CACHE\_DIR or else /var/cache/opensm. A default
	file that is missing or may not be read is passed over. A sweep that repeats reads a file again when it has changed.

*--neighbors* _FILE_
	Which port is beyond each cable, and so whose M\_Key discovery sends there. Each line has _GUID_:_PORT_ for both
	ends. Default neighbors, in that folder.

*-z* _FILE_
	Read _FILE_ in place of /etc/infiniband-diags/ibdiag.conf. Its *CA*, *Port*, *timeout* and *m\_key* are the
	defaults of *-C*, *-P*, *-t* and *-y*. *timeout* is for each of the three attempts. *sa\_key* and *MLX\_EPI*
	apply too.

*--vs-keys* _FILE_
	For *cable*, *sweep*, *audit* and *doctor*: the VS keys, with a port GUID and its key on each line. Default
	guid2vskey, in that folder.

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

*--threshold-file* _FILE_
	For *check*, *sweep*, *explain*, *route* and *cable*: limits in the format of *ibqueryerrors*(8), which replace the
	default rules for those counters.

*-s* _NAME_,...
	For *check* and *sweep*: do not judge these counters.

*-i* _SECONDS_, *-c* _N_
	For *watch* and *sweep*: the time between rounds, and their number. For *bench*, *-c* counts requests.

*-w* _N_, *-d* _SECONDS_
	For *bench*: requests in flight (default 1, at most 512) and duration (default 3).

# OPTIONS OF CHECK AND EVENTS

*-C* _DEVICE_[/_PORT_]
	These ports. It takes globs and GUIDs, and can be repeated. Without it, *check* judges the rails: InfiniBand
	ports that have been active in any boot or have a cable, and RoCE ports that have also carried RDMA traffic or
	are named in the configuration.

*--since* _WHEN_, *--until* _WHEN_
	The window. By default *check* judges what is known of the last 15 minutes, and *events* lists all that is
	kept. A window that is given is unknown if part of it was not watched, unless it holds a fault. With
	*--until*, ports are judged by their state at that time.

*--expect-rate* _GBPS_
	A slower link is unhealthy.

*-v*
	List every port, finding and note.

*--nagios*
	Use the exit statuses of Nagios, and add performance data.

*--unknown-fails*
	Exit as for unhealthy if the verdict is unknown.

# OPTIONS OF SWEEP

*--since* _FILE_
	Judge only what is new since _FILE_, which is from *--save* or *--json*.

*--plan* _FILE_
	Hold the cables against a plan: the output of *ibnetdiscover*(8), a CSV table with a row for each cable, a saved sweep, or
	the output of *--csv --all*. A cable that is miswired, down or below its planned rate is a fault, also with
	*--since*. The summary counts the cables that were planned and checked. A plan or baseline of another fabric is refused.

*--load-cache* _FILE_
	Expect the nodes and cables of *ibnetdiscover --cache* _FILE_.

*--record* _FILE_
	Keep the fabric's history in this SQLite file, and judge by it. With *--hosts* it keeps their verdicts. It excludes
	*--since* and *--clear-errors*.

*--record-days* _N_, *--record-size* _MB_
	How many days of watched time the record keeps (default 90), and its greatest size (default 2000).

*--phy*, *--no-phy*
	Read and judge every cable's bit error rates and optics, or ask no device for them. By default only faulty
	cables are asked, and a recorder reads each node once an hour. With *--phy*, a cable is unknown, and the exit
	status 3, if an end fails to give registers that it may have.

*--no-fec*, *--fec*
	Leave FEC's counters out, or read them, which is the default. Uncorrectable blocks are no fault on a link with
	PLR. The firmware is asked about that, so with *--no-phy* too many of them are unknown from HDR on.

*--skip-sl*
	Send on SL 0. By default each request goes on the SL that the subnet administrator gives for its path.

*--agent* pmad|standard
	Read hosts through pmad where there is one. That is the default only with *--hosts*.

*--hosts* _FILE_
	Sweep RoCE: _FILE_ has addresses, host names, CIDR ranges and host lists such as gpu[001-004]. It may have the
	form of /etc/hosts, or of a host file for MPI. The few hosts that are set up unlike most get a warning.

*--check*, *--window* _WHEN_
	Exit with 4 if there is a fault. Through pmad, each host gives its verdict, as for *check --since* _WHEN_.

*-a*
	List every cable and every note.

*--csv*, *--html*, *--prometheus*
	Print a row for each cable, one page with a map, or the metrics of *pmad-metrics*(7). To repeat the first
	two, give *--output*.

*--subnet* _NAME_
	The subnet's name, in metrics and in the record. The default is the name that the record has, or that of its file
	unless it is fabric.db, or else that of the local port or of the file of *--hosts*.

*--output* _FILE_
	Replace _FILE_ by rename after each round, instead of printing.

*--save* _FILE_, *--anonymize*
	Also write all that was read to _FILE_, with what *audit* needs and without secret keys. *--anonymize* replaces the names, GUIDs,
	addresses and serial numbers in it.

*--from* _FILE_
	Read a saved sweep in place of the fabric, which needs no privilege. *route* and *cable* take it too.

# OPTIONS OF THE COMMANDS THAT USE THE RECORD

*--record* _FILE_
	A record to use, which can be repeated. The default is each fabric.db in /var/lib/pmad-sweep and in the folders
	below it. *route* then does not read the live fabric.

*-w* _HOSTS_, *--job* _ID_
	For *explain*: a host list in the form of Slurm, or a job whose hosts and times *sacct*(1) gives.

*--since* _WHEN_, *--until* _WHEN_
	For *explain*: the window. It is the last hour with *-w*, the whole record for one cable, and else 7 days.
	For *ack* and *downtime*: the time for which it holds. Each end is now by default. Here a span after *--until* is from
	now on, and at most a year. Two spans that could also mean a time that is over are refused.

*--wait*
	For *explain*: first wait for the round that covers the window's end, unless the record is or goes stale.

*-a*, *--html*
	For *explain* and *faults*: list every note and every host, or print one page with a map.

*--output* _FILE_
	For *explain* and *faults*: replace _FILE_ instead of printing.

*--csv*
	For *faults*: print a row for each fault, whose *subnet* and *id* stay the same while it is open.

*--drain*
	For *faults*: print lines of *drain* _HOSTS_ _REASON_ for hosts whose own links have an open fault outside a downtime, and
	*resume* _HOSTS_ _REASON_ for those whose faults closed in the last week. There is no *resume* while a record is stale or
	its discovery fails. A name with other characters than letters, digits, dots, dashes and underscores is left out, with a
	message.

*-m* _TEXT_, *--author* _NAME_
	A note of up to 1,000 bytes, and who says so. The default is whoever ran *sudo*, or the user.

*--expire* _ID_, *--delete* _ID_
	For *comments*: end an ack or a downtime now, or take a comment back as if it had never been said. A fault that it
	closed in the last 30 days opens again. *-a* also lists deleted comments, and those that ended over a week ago.

*--at* _WHEN_
	For *route*: take the paths from the record, as they were then.

# EXIT STATUS

0 on success, 1 on failure or when *doctor* finds something to mend, and 2 for wrong usage.

*sweep*, *audit*, *faults*, *explain*, *route* and *cable* exit 3 if part of what was asked is not known, and 4 for a fault. *sweep* exits 4
only with *--check*, and *faults* only for a fault that is not known. A fault outranks a stale record.

*check* exits 0 if healthy or with warnings, 1 if unhealthy and 2 if unknown. With *--nagios* it exits 0 if healthy,
1 with warnings, 2 if unhealthy and 3 if unknown.

# EXAMPLES

```
pmactl check --since 2h
pmactl sweep --plan cables.csv --check
pmactl faults
pmactl explain --job 4711
pmactl cable leaf3 21
```

# SEE ALSO

*pmad*(8), *pmad-json*(5), *pmad-files*(5), *pmad-fabric*(7), *pmad-metrics*(7), *perfquery*(8), *ibqueryerrors*(8), *ibnetdiscover*(8)
