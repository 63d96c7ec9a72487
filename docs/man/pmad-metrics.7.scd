pmad-metrics(7)

# NAME

pmad-metrics - the Prometheus metrics of a host and of a fabric

# A HOST

*pmad*(8) writes these to *metrics\_file*.

A port's series have the labels *device* and *port*. A counter that the source lacks has no series. The
*pmad\_link\_* gauges, the flaps and the verdict cover every watched port, and the rest those that are served.

*pmad\_symbol\_error\_total*, *pmad\_port\_data\_received\_bytes\_total*, ...
	The totals, which no Set resets. Data is in bytes.

*pmad\_saturated{counter}*
	1 if the source is stuck at its maximum.

*pmad\_unreadable{counter}*
	1 if the total is the last good value.

*pmad\_sample\_age\_seconds*
	Age of the sample when the file was written.

*pmad\_hw\_total{name}*, *pmad\_hw\_value{name}*
	The driver's *hw\_counters*: totals, and the values that are no counters.

*pmad\_ethernet\_total{name,priority,member}*
	What a RoCE port's interface, or a *member* of its bond, has counted: *CorrectedFECBits*, *UncorrectableFECBlocks*,
	*RcvPauses*, *XmitPauses*, *RcvPauseMicroseconds*, *XmitPauseMicroseconds*, *PauseStorms*, *PauseStormWarnings*,
	*RcvDiscards*, *LosslessDiscards*, *RcvECNMarks*, *XmitCNPs*, *RcvCNPs* and *MemberLinkDowns*. They are the driver's own
	values, up to a minute old. Global pause has no *priority*.

*pmad\_bond\_member\_up{member}*
	1 if it can carry traffic.

*pmad\_setup\_info{name,value}*
	How the port is set up, by the names of *pmad-json*(5).

*pmad\_link\_state*
	0 device missing, 1 down, 2 init, 3 armed, 4 active.

*pmad\_link\_has\_been\_active*
	1 for a rail that has been active, in any boot; 0 for an empty port.

*pmad\_link\_rate\_bytes\_per\_second*, *pmad\_link\_best\_rate\_bytes\_per\_second*
	The nominal rate, now and at its best since *pmactl forget*.

*pmad\_link\_width\_lanes*, *pmad\_link\_flaps\_total*
	The width, and the times that pmad saw the link go down in this boot.

*pmad\_check\_status*
	The verdict for 15 minutes: 0 healthy, 1 warning, 2 unhealthy, 3 unknown.

*pmad\_host\_check\_status*
	The same for the whole host, which can also lack a rail or any adapter.

*pmad\_finding{kind,severity,counter}*
	1 for each finding of the verdict.

*pmad\_port\_info{guid,lid,state,answered\_by}*, *pmad\_port\_serving*
	The port, and whether pmad is registered on it.

*pmad\_requests\_total{path}*
	Requests by *qp1*, *ud* and *discovery*.

*pmad\_drops\_total{reason}*
	Datagrams that got no reply, by reason.

*pmad\_sets\_total*, *pmad\_qp\_recoveries\_total*
	Sets carried out, and restarts of a failed QP.

*pmad\_thread\_failures\_total*
	Times that the packet thread ended while its device stayed.

*pmad\_state\_file\_failing*
	1 if totals would not survive a restart.

*pmad\_config\_error*
	1 if the file is bad, and the last good configuration is in use.

*pmad\_metrics\_timestamp\_seconds*
	When the file was written. Without it, a dead daemon's file looks healthy.

# A FABRIC

*pmactl sweep --prometheus* gives the daemon's counter names under the prefix *pmad\_fabric\_*, as values since
the last reset, and those below. Every series has the label *subnet*.

*port\_info*
	The port's node, LID and peer, as labels.

*port\_up*
	1 if its counters were read.

*port\_agent*
	Through pmad: who answered, in *agent*.

*port\_link\_state*
	1 down, 2 init, 3 armed, 4 active.

*port\_rate\_bytes\_per\_second*
	The link's nominal rate.

*saturated*, *fec\_uncorrectable\_blocks\_total*
	Only for the counters and ports that have them.

*cable\_fault*
	1 for each faulty cable, with both ends and its *kind*. An outage or a deadlock is one, with the switch or host as *node*.
	So is a fault of the subnet, of the *kind* *manager*, *address*, *routes* or *partition*.
	*scope* is *subnet* for a fault of the subnet that is not on one cable, *host* for a host or its own cable, and else *fabric*. While discovery fails, the faults of links
	stay as they were last seen. The first end is the switch, or of two the one with the lower GUID. With *--record* a
	series lasts as long as its fault is open, and keeps the names and the *kind* that it opened with. Only a host's link that
	was *down* changes: to *errors* if it is back within 15 minutes, or to the kind of damage that shows later.

*cable\_fault\_known*
	The same, for a fault that is acknowledged or in a downtime. Such a fault is not in *cable\_fault*.

*port\_known*
	1 for the *guid* of each host's port that has such a fault, or whose cable is in a downtime.

*cable\_fault\_ended*
	1 for a cable or node whose fault was a state that is over, such as an outage. It has the same labels,
	and stays for an hour.

*cable\_unknown*
	1 for each cable that cannot be judged, with the same labels.

*cable\_warning*
	1 for each cable whose worst finding is a warning, with the same labels.

*discovery\_failed*
	1 if the links were not checked in this round.

*plan\_cables*, *plan\_cables\_checked*, *plan\_rows\_with\_one\_end*
	With *--plan*: its cables, those of which an end was seen, and the rows that name one end only.

*outage\_link*, *outage\_host*
	1 for each link and host of an outage, whose *node* is their *cause*. A host's *effect* is *cut\_off* or
	*weakened*.

*outage\_port*
	For the *guid* of each host's port behind a switch's outage: 1 while the switch is gone, and 0 for an hour after it is
	back. *cause* and *cause\_guid* are the outage's *node* and *guid*.

*unexplored\_ports*, *sweep\_duration\_seconds*, *sweep\_timestamp\_seconds*
	About the round.

With *--hosts*, the label *target* takes the place of *guid*.

With *--phy*, it adds these, under the same prefix:

*phy\_available*
	1 if everything was read.

*phy\_raw\_ber*, *phy\_effective\_ber*, *phy\_symbol\_ber*
	The three rates.

*phy\_fec\_margin\_symbols*, *phy\_retransmitted\_ratio*
	The margin, and the share of bandwidth lost.

*phy\_diagnosis\_code*
	The firmware's code, only where it names a problem. 15 is bad signal integrity.

*module\_info*
	Labels *vendor*, *part* and *serial*.

*module\_temperature\_celsius*
	The temperature of the module.

*module\_rx\_power\_dbm*, *module\_tx\_power\_dbm*
	Of the weakest lane.

# AN AUDIT

*pmactl audit --prometheus* gives these under the prefix *pmad\_audit\_*, each with the label *subnet*.

*faults*, *complete*
	The number of rows with a fault, and 1 if everything could be checked.

*finding*
	1 for each *subject* and *kind* of finding, with its *severity*.

*timestamp\_seconds*
	When the subnet was read.

# SEE ALSO

*pmactl*(8), *pmad.toml*(5)
