// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A network interface for rxe that counts its physical link-downs, as mlx5's does. It carries nothing. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <net/rtnetlink.h>

#include "softib.h"

static const char statistics[][ETH_GSTRING_LEN] = { "rx_packets_phy", "link_down_events_phy" };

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
	u64 *link_downs = netdev_priv(dev);

	if (is_on) {
		netif_carrier_on(dev);
	} else if (netif_carrier_ok(dev)) {
		++*link_downs;
		netif_carrier_off(dev);
	}
	return 0;
}

static int count_statistics(struct net_device *dev, int set)
{
	return set == ETH_SS_STATS ? ARRAY_SIZE(statistics) : -EOPNOTSUPP;
}

static void name_statistics(struct net_device *dev, u32 set, u8 *names)
{
	memcpy(names, statistics, sizeof(statistics));
}

static void read_statistics(struct net_device *dev, struct ethtool_stats *request, u64 *values)
{
	values[0] = 0;
	values[1] = *(u64 *)netdev_priv(dev);
}

static const struct net_device_ops interface_ops = {
	.ndo_start_xmit = discard, .ndo_change_mtu = change_mtu, .ndo_change_carrier = change_carrier,
};
static const struct ethtool_ops ethtool_ops = {
	.get_sset_count = count_statistics, .get_strings = name_statistics, .get_ethtool_stats = read_statistics,
};

static void set_up(struct net_device *dev)
{
	ether_setup(dev);
	eth_hw_addr_random(dev);
	dev->netdev_ops = &interface_ops;
	dev->ethtool_ops = &ethtool_ops;
	dev->needs_free_netdev = true;
}

static struct rtnl_link_ops link_ops = { .kind = "softeth", .priv_size = sizeof(u64), .setup = set_up };

int sib_register_ethernet(void)
{
	return rtnl_link_register(&link_ops);
}
