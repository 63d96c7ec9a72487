pmad.toml(5)

# NAME

pmad.toml - configuration of pmad

# DESCRIPTION

/etc/pmad/pmad.toml is a TOML file of at most 64 KiB. Without it, the defaults hold. *pmad --check-config* checks
it. A reload applies the whole file or none of it, and keeps QP numbers.

A _pattern_ is a device, "DEVICE/N", either with wildcards, or a port GUID.

# KEYS FOR THE DAEMON

*ports* = []
	Patterns of the ports to serve. Empty means the InfiniBand ports of physical functions. RoCE ports and
	virtual functions must be named.

*exclude* = []
	Patterns of ports to leave alone. All other ports of physical functions are watched for *pmactl check*,
	whether they are served or not.

*log_level* = "info"
	trace, debug, info, warning, error, critical or off.

*metrics_file* = ""
	A text file for node_exporter, replaced atomically every *sample_period_ms*.

*counters_dir* = ""
	A tree laid out like /sys/class/infiniband, read instead of sysfs. Changing it needs a restart.

*history_days* = 90
	For how many days the events of each port are kept, 1 to 3650.

*expect_rails* = 0
	For *pmactl check*: a host that has fewer active rails, each at its *expect_rate*, is unhealthy. *pmad*
	remembers its rails by itself, so this is for a host without a disk. 0 to 1024.

# KEYS FOR EACH PORT

These stand at the top level, or in a table such as *[port."mlx5_0/1"]*, whose name is a pattern. Where several
tables match, the last wins.

*redirect* = true
	false answers everything on QP1.

*extra_attributes* = true
	false refuses pmad's own attributes: other hosts then learn no names, totals, driver counters or history
	through this port, and none about it through another.

*resp_time_value* = 18
	RespTimeValue of ClassPortInfo, 0 to 31.

*partitions* = "all"
	"all", or a list of up to 16 P_Keys that get a UD QP, compared on 15 bits. A port has at most 16 QPs.
	Other partitions are answered on QP1 without redirect.

*busy_poll_us* = 1000
	The longest that the packet thread polls after a request, 0 to 1000000.
	It polls only in a stream of more than 1333 requests a second.

*cpu_affinity* = []
	The CPUs that the packet thread may use. Empty means any.

*receive_depth* = 512
	Receive buffers of each UD QP, 16 to 8192. Changing it needs a restart.

*max_age_ms* = 100
	The oldest values that a reply may hold, 0 to 3600000. A slow source overrides it: after a sample it rests
	four times as long as the sample took.

*sample_period_ms* = 5000
	Time between samples when nobody asks, 10 to 3600000.

*clear_saturated* = false
	Where the driver answers PerfMgt: when a narrow error counter is 90% full, reset the hardware's error
	counters, at most once a minute, so that the totals keep counting. Other readers of the hardware see that
	reset.

*take_over* = false
	Experimental. Answer PerfMgt in place of the driver, through the kernel module of pmad-dkms, so that stock
	programs are redirected. It helps on mlx4, mthca and qib, and not on mlx5 InfiniBand. Turning it off by a reload
	passes the resets of that time on to the hardware, and gives the port new UD QPs. See _take-over.md_.

*expect_rate* = 0
	For *pmactl check* and its metric: a link below this many Gb/s is unhealthy. 0 accepts any rate.

*thresholds* = {}
	For *pmactl check* and its metric: a table such as { SymbolErrorCounter = 10 }. A count above its threshold
	in the window is unhealthy, and one up to it is not reported. Symbol errors are counted within an hour. The
	names are those of the error counters, PortXmitWait, the driver's retransmission counters, and the Ethernet counts
	of *pmad-metrics*(7) apart from times and FEC. A port's
	table replaces the top level's as a whole.

# SEE ALSO

*pmad*(8), *pmactl*(8)
