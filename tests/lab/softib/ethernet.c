// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A network interface for rxe with mlx5's ethtool and DCB operations. It carries nothing. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <net/dcbnl.h>
#include <net/rtnetlink.h>

#include "softib.h"

#define PRIORITIES 8
#define MODULE_PAGES 18
#define HALF_PAGE 128

/* Whether it was received or sent. */
enum { RX, TX, WAYS };

/* A value that rises by `rate` in each second. */
struct running { u64 base, rate, since_ms; };

/* README.md describes the settings. */
struct softeth {
	u64 link_downs, down_reason, queues, fails, fec, uncorrectable_blocks, storm_warnings, storm_errors, pfc;
	u64 module_pages, global_pauses[WAYS], pauses[WAYS][PRIORITIES], discards[PRIORITIES];
	struct running corrected_bits, paused[WAYS][PRIORITIES];
	u8 module[HALF_PAGE * (MODULE_PAGES + 1)];
};

static u64 now_ms(void) { return ktime_to_ms(ktime_get()); }
static u64 value_of(const struct running *r) { return r->base + r->rate * (now_ms() - r->since_ms) / 1000; }
static void set_rate(struct running *r, u64 rate) { *r = (struct running){ value_of(r), rate, now_ms() }; }

static netdev_tx_t discard(struct sk_buff *packet, struct net_device *dev)
{
	dev_kfree_skb(packet);
	return NETDEV_TX_OK;
}

/* mlx5 turns the carrier off while it rebuilds its channels. */
static int change_mtu(struct net_device *dev, int mtu)
{
	bool had_carrier = netif_carrier_ok(dev);

	netif_carrier_off(dev);
	dev->mtu = mtu;
	if (had_carrier)
		netif_carrier_on(dev);
	return 0;
}

static int change_carrier(struct net_device *dev, bool is_on)
{
	struct softeth *eth = netdev_priv(dev);

	if (is_on) {
		netif_carrier_on(dev);
	} else if (netif_carrier_ok(dev)) {
		eth->link_downs++;
		netif_carrier_off(dev);
	}
	return 0;
}

/* Counts the statistics, and writes their names or values where those are wanted. */
struct listing { u8 *names; u64 *values; int count; };

static __printf(3, 4) void list(struct listing *out, u64 value, const char *name, ...)
{
	va_list arguments;

	va_start(arguments, name);
	if (out->names)
		vsnprintf(out->names + out->count * ETH_GSTRING_LEN, ETH_GSTRING_LEN, name, arguments);
	va_end(arguments);
	if (out->values)
		out->values[out->count] = value;
	out->count++;
}

/* As on mlx5, a priority's pauses are listed only while it has PFC, and global pause's only while none has. */
static int list_statistics(const struct softeth *eth, struct listing out)
{
	static const char *const ways[] = { "rx", "tx" };
	int i, way;

	list(&out, eth->link_downs, "link_down_events_phy");
	for (i = 0; i < PRIORITIES; i++)
		list(&out, eth->discards[i], "rx_prio%d_discards", i);
	for (way = 0; way < WAYS; way++) {
		for (i = 0; i < PRIORITIES; i++) {
			if (!(eth->pfc & BIT(i)))
				continue;
			list(&out, eth->pauses[way][i], "%s_prio%d_pause", ways[way], i);
			list(&out, value_of(&eth->paused[way][i]), "%s_prio%d_pause_duration", ways[way], i);
		}
		if (!eth->pfc)
			list(&out, value_of(&eth->paused[way][0]), "%s_global_pause_duration", ways[way]);
	}
	list(&out, eth->storm_warnings, "tx_pause_storm_warning_events");
	list(&out, eth->storm_errors, "tx_pause_storm_error_events");
	for (i = 0; i < eth->queues * 40; i++)
		list(&out, 0, "rx%d_statistic%d", i / 40, i % 40);
	return out.count;
}

static int count_statistics(struct net_device *dev, int set)
{
	return set == ETH_SS_STATS ? list_statistics(netdev_priv(dev), (struct listing){}) : -EOPNOTSUPP;
}

static void name_statistics(struct net_device *dev, u32 set, u8 *names)
{
	list_statistics(netdev_priv(dev), (struct listing){ .names = names });
}

static void read_statistics(struct net_device *dev, struct ethtool_stats *request, u64 *values)
{
	list_statistics(netdev_priv(dev), (struct listing){ .values = values });
}

static int get_speed(struct net_device *dev, struct ethtool_link_ksettings *settings)
{
	settings->base.speed = SPEED_100000;
	settings->base.duplex = DUPLEX_FULL;
	return 0;
}

static int get_down_reason(struct net_device *dev, struct ethtool_link_ext_state_info *info)
{
	const struct softeth *eth = netdev_priv(dev);

	if (netif_carrier_ok(dev) || eth->down_reason > ETHTOOL_LINK_EXT_STATE_OVERHEAT)
		return -ENODATA;
	info->link_ext_state = eth->down_reason;
	return 0;
}

static int get_fec(struct net_device *dev, struct ethtool_fecparam *fec)
{
	const struct softeth *eth = netdev_priv(dev);

	fec->fec = eth->fec;
	fec->active_fec = netif_carrier_ok(dev) ? eth->fec : ETHTOOL_FEC_OFF;
	return eth->fails ? -EIO : 0;
}

static int set_fec(struct net_device *dev, struct ethtool_fecparam *fec)
{
	((struct softeth *)netdev_priv(dev))->fec = fec->fec;
	return 0;
}

/* mlx5 gives no counts while the link has no FEC. */
static void get_fec_counts(struct net_device *dev, struct ethtool_fec_stats *counts)
{
	const struct softeth *eth = netdev_priv(dev);

	if (eth->fec == ETHTOOL_FEC_OFF || !netif_carrier_ok(dev))
		return;
	counts->corrected_bits.total = value_of(&eth->corrected_bits);
	counts->uncorrectable_blocks.total = eth->uncorrectable_blocks;
}

static void get_pause(struct net_device *dev, struct ethtool_pauseparam *pause)
{
	pause->rx_pause = pause->tx_pause = !((struct softeth *)netdev_priv(dev))->pfc;
}

static void get_pause_counts(struct net_device *dev, struct ethtool_pause_stats *counts)
{
	const struct softeth *eth = netdev_priv(dev);

	counts->rx_pause_frames = eth->global_pauses[RX];
	counts->tx_pause_frames = eth->global_pauses[TX];
}

/* mlx5 answers a read that fails with the bytes that it has so far. */
static int read_module(struct net_device *dev, const struct ethtool_module_eeprom *wanted, struct netlink_ext_ack *ack)
{
	const struct softeth *eth = netdev_priv(dev);

	if (wanted->page >= eth->module_pages)
		return 0;
	memcpy(wanted->data, eth->module + wanted->page * HALF_PAGE + wanted->offset, wanted->length);
	return wanted->length;
}

static int get_pfc(struct net_device *dev, struct ieee_pfc *pfc)
{
	const struct softeth *eth = netdev_priv(dev);

	pfc->pfc_cap = PRIORITIES;
	pfc->pfc_en = eth->pfc;
	memcpy(pfc->indications, eth->pauses[RX], sizeof(pfc->indications));
	memcpy(pfc->requests, eth->pauses[TX], sizeof(pfc->requests));
	return 0;
}

static int set_pfc(struct net_device *dev, struct ieee_pfc *pfc)
{
	((struct softeth *)netdev_priv(dev))->pfc = pfc->pfc_en;
	return 0;
}

static u64 *find_setting(struct softeth *eth, const char *name, unsigned int priority)
{
	const struct { const char *name; u64 *value; } settings[] = {
		{ "down_reason", &eth->down_reason }, { "queues", &eth->queues }, { "fails", &eth->fails },
		{ "uncorrectable_blocks", &eth->uncorrectable_blocks }, { "storm_warnings", &eth->storm_warnings },
		{ "storm_errors", &eth->storm_errors }, { "module_pages", &eth->module_pages },
		{ "rx_global_pauses", &eth->global_pauses[RX] }, { "tx_global_pauses", &eth->global_pauses[TX] },
		{ "rx_pauses", &eth->pauses[RX][priority] }, { "tx_pauses", &eth->pauses[TX][priority] },
		{ "discards", &eth->discards[priority] },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(settings); i++)
		if (!strcmp(settings[i].name, name))
			return settings[i].value;
	return NULL;
}

/* "SETTING VALUE [PRIORITY]" */
static ssize_t wire_store(struct device *device, struct device_attribute *attr, const char *line, size_t size)
{
	struct softeth *eth = netdev_priv(to_net_dev(device));
	unsigned int priority = 0;
	u64 value, *setting;
	char name[32];

	if (sscanf(line, "%31s %llu %u", name, &value, &priority) < 2 || priority >= PRIORITIES)
		return -EINVAL;
	setting = find_setting(eth, name, priority);
	if (setting && (setting != &eth->module_pages || value <= MODULE_PAGES))
		*setting = value;
	else if (!strcmp(name, "corrected_bits_per_second"))
		set_rate(&eth->corrected_bits, value);
	else if (!strcmp(name, "rx_paused_percent") || !strcmp(name, "tx_paused_percent"))
		set_rate(&eth->paused[name[0] == 't'][priority], value * 10000);
	else
		return -EINVAL;
	return size;
}
static DEVICE_ATTR_WO(wire);

static ssize_t module_write(struct file *file, struct kobject *kobj, struct bin_attribute *attr, char *bytes, loff_t at, size_t size)
{
	struct softeth *eth = netdev_priv(to_net_dev(kobj_to_dev(kobj)));

	memcpy(eth->module + at, bytes, size);
	eth->module_pages = (at + size - 1) / HALF_PAGE;
	return size;
}
static BIN_ATTR_WO(module, sizeof_field(struct softeth, module));

static struct attribute *attrs[] = { &dev_attr_wire.attr, NULL };
static struct bin_attribute *bin_attrs[] = { &bin_attr_module, NULL };
static const struct attribute_group settings_group = { .name = "softeth", .attrs = attrs, .bin_attrs = bin_attrs };

static const struct net_device_ops interface_ops = {
	.ndo_start_xmit = discard, .ndo_change_mtu = change_mtu, .ndo_change_carrier = change_carrier,
	.ndo_set_mac_address = eth_mac_addr,
};
static const struct ethtool_ops ethtool_ops = {
	.get_sset_count = count_statistics, .get_strings = name_statistics, .get_ethtool_stats = read_statistics,
	.get_link = ethtool_op_get_link, .get_link_ksettings = get_speed, .get_link_ext_state = get_down_reason,
	.get_fecparam = get_fec, .set_fecparam = set_fec, .get_fec_stats = get_fec_counts,
	.get_pauseparam = get_pause, .get_pause_stats = get_pause_counts, .get_module_eeprom_by_page = read_module,
};
static const struct dcbnl_rtnl_ops dcb_ops = { .ieee_getpfc = get_pfc, .ieee_setpfc = set_pfc };

static void set_up(struct net_device *dev)
{
	struct softeth *eth = netdev_priv(dev);

	ether_setup(dev);
	eth_hw_addr_random(dev);
	dev->max_mtu = 9978;
	dev->netdev_ops = &interface_ops;
	dev->ethtool_ops = &ethtool_ops;
	dev->dcbnl_ops = &dcb_ops;
	dev->sysfs_groups[0] = &settings_group;
	dev->needs_free_netdev = true;
	eth->fec = ETHTOOL_FEC_RS;
	eth->down_reason = U64_MAX;
}

static struct rtnl_link_ops link_ops = { .kind = "softeth", .priv_size = sizeof(struct softeth), .setup = set_up };

int sib_register_ethernet(void)
{
	return rtnl_link_register(&link_ops);
}
