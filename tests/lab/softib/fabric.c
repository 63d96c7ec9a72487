// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The topology, and /proc/softib, through which a test reads the wire and changes its settings. */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "softib.h"

static uint hcas = 3;
module_param(hcas, uint, 0444);
MODULE_PARM_DESC(hcas, "number of HCAs, 3 to 35");

DEFINE_SPINLOCK(sib_lock);
static DEFINE_MUTEX(command_lock);
static struct sib_node *nodes; /* the switch, then the HCAs */

#define for_each_sib_node(n) for (n = nodes; n <= nodes + hcas; n++)
#define for_each_end_port(n, p) \
	for (p = n->port + !n->is_switch; p <= n->port + (n->is_switch ? 0 : n->nports); p++)

struct sib_port *sib_port_by_lid(u16 lid)
{
	struct sib_node *n;
	struct sib_port *p;

	for_each_sib_node(n)
		for_each_end_port(n, p)
			if (p->info.lid && (lid & ~sib_lmc_mask(p)) == be16_to_cpu(p->info.lid))
				return p;
	return NULL;
}

void sib_port_event(struct sib_port *port, enum ib_event_type type)
{
	struct sib_node *node = port->node;

	if (node->dev && (!node->is_switch || port->num == 0))
		ib_dispatch_event(&(struct ib_event){ .device = &node->dev->ib, .element.port_num = port->num, .event = type });
}

/* The MAD layer of Linux 6.1 serves no port that lacks QP1, so the capability goes after it has started. */
static void withdraw_qp1(struct ib_device *ib)
{
	u32 port;

	rdma_for_each_port(ib, port)
		ib->port_data[port].immutable.core_cap_flags &= ~RDMA_CORE_CAP_IB_CM;
}

static int start_taking_mads(struct ib_device *ib)
{
	if (ib->ops.owner != THIS_MODULE)
		return -EOPNOTSUPP;
	sib_node_of(ib)->takes_mads = true;
	return 0;
}

/*
 * ib_mad frees its agents and QPs without waiting for a MAD that it is handling. Clients are removed last
 * first, so this drains it before it goes, and after any module under test has gone in full traffic.
 */
static void drain_mads(struct ib_device *ib, void *unused)
{
	struct sib_node *node = sib_node_of(ib);
	struct sib_port *p;

	spin_lock_irq(&sib_lock);
	node->takes_mads = false;
	spin_unlock_irq(&sib_lock);
	for_each_end_port(node, p)
		while (p->special_qp[1] && flush_work(&p->special_qp[1]->ib.recv_cq->work))
			;
}

static struct ib_client mad_drain = { .name = "softib", .add = start_taking_mads, .remove = drain_mads };

int sib_add_device(struct sib_node *node)
{
	struct sib_dev *dev;
	int err;

	if (node->dev)
		return -EEXIST;
	dev = ib_alloc_device(sib_dev, ib);
	if (!dev)
		return -ENOMEM;
	dev->node = node;
	dev->ib.node_type = node->is_switch ? RDMA_NODE_IB_SWITCH : RDMA_NODE_IB_CA;
	dev->ib.is_switch = node->is_switch;
	dev->ib.phys_port_cnt = node->nports;
	dev->ib.node_guid = cpu_to_be64(node->shape.node_guid);
	dev->ib.num_comp_vectors = 1;
	dev->ib.uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_POST_SEND) | BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);
	memcpy(dev->ib.node_desc, node->description, sizeof(dev->ib.node_desc));
	ib_set_device_ops(&dev->ib, &sib_ops);
	ib_set_device_ops(&dev->ib, &sib_port_ops);
	if (!node->shape.smi_only)
		ib_set_device_ops(&dev->ib, &sib_user_ops);
	if (node->shape.hw_counters)
		ib_set_device_ops(&dev->ib, &sib_hw_counter_ops);
	dev->ib.dev.parent = sib_get_function(node);
	err = dev->ib.dev.parent ? ib_register_device(&dev->ib, node->name, NULL) : -ENODEV;
	if (err) {
		ib_dealloc_device(&dev->ib);
		sib_put_function(node);
		return err;
	}
	if (node->shape.smi_only)
		withdraw_qp1(&dev->ib);
	node->dev = dev;
	return 0;
}

int sib_remove_device(struct sib_node *node)
{
	struct sib_dev *dev = node->dev;

	if (!dev)
		return -ENODEV;
	spin_lock_irq(&sib_lock);
	node->dev = NULL;
	spin_unlock_irq(&sib_lock);
	ib_unregister_device(&dev->ib);
	ib_dealloc_device(&dev->ib);
	sib_put_function(node);
	return 0;
}

/* "DEVICE[/PORT] SETTING VALUE" */
static int run_command(const char *line)
{
	char target[16], name[48], value[24], *port = target;
	struct sib_node *node;
	u8 num = 0;
	int err = -ENODEV;

	if (sscanf(line, "%15s %47s %23s", target, name, value) != 3)
		return -EINVAL;
	strsep(&port, "/");
	if (port && kstrtou8(port, 10, &num))
		return -EINVAL;
	mutex_lock(&command_lock);
	for_each_sib_node(node)
		if (!strcmp(node->name, target) && num <= node->nports && (!port || num || node->is_switch))
			err = sib_apply_setting(node, port ? &node->port[num] : NULL, name, value);
	mutex_unlock(&command_lock);
	return err;
}

static int show(struct seq_file *out, void *unused)
{
	struct sib_node *n;
	struct sib_port *p;

	for_each_sib_node(n)
		for_each_end_port(n, p)
			seq_printf(out, "%s/%u lid=%u gsi_rx=%llu ud_rx=%llu pkey_drops=%llu qkey_drops=%llu no_qp_drops=%llu no_buffer_drops=%llu m_key_drops=%llu pma_calls=%llu pma_refusals=%llu pkey_reads=%llu\n",
				   n->name, p->num, be16_to_cpu(p->info.lid), p->gsi_rx, p->ud_rx, p->pkey_drops,
				   p->qkey_drops, p->no_qp_drops, p->no_buffer_drops, p->m_key_drops,
				   p->pma_calls, p->pma_refusals, p->pkey_reads);
	return 0;
}

static int proc_open(struct inode *inode, struct file *file)
{
	return single_open(file, show, NULL);
}

static ssize_t proc_write(struct file *file, const char __user *data, size_t size, loff_t *at)
{
	char line[96] = "";

	if (size >= sizeof(line) || copy_from_user(line, data, size))
		return -EINVAL;
	return run_command(line) ?: size;
}

static const struct proc_ops proc_ops = {
	.proc_open = proc_open, .proc_read = seq_read, .proc_lseek = seq_lseek,
	.proc_write = proc_write, .proc_release = single_release,
};

/* Every HCA port has a cable to the switch. Only hca1 has two ports. */
static void build_topology(void)
{
	struct sib_port *next_switch_port = &nodes->port[1];
	struct sib_node *n;
	int i;

	for_each_sib_node(n) {
		int index = n - nodes;

		n->is_switch = index == 0;
		snprintf(n->name, sizeof(n->name), n->is_switch ? "sw0" : "hca%d", index - 1);
		strscpy(n->description, n->name, sizeof(n->description));
		n->nports = n->is_switch ? SIB_SWITCH_PORTS : index == 2 ? 2 : 1;
		n->index = index;
		n->guid = cpu_to_be64(0x0200000000010000ull + index * 0x100);
		n->next_qpn = 0x40 + index * 0x100;
		xa_init(&n->qps);
		xa_init(&n->mrs);
		for (i = 0; i <= n->nports; i++) {
			n->port[i].node = n;
			n->port[i].num = i;
			if (i && !n->is_switch) {
				n->port[i].peer = next_switch_port;
				next_switch_port++->peer = &n->port[i];
			}
		}
	}
	for_each_sib_node(n) {
		for (i = 0; i <= n->nports; i++)
			sib_reset_port(&n->port[i]);
		sib_init_settings(n);
	}
}

/* No exit function: the fabric lives as long as its virtual machine. */
static int __init softib_init(void)
{
	uint i;
	int err = 0;

	if (hcas < 3 || hcas >= SIB_SWITCH_PORTS)
		return -EINVAL;
	nodes = kvcalloc(hcas + 1, sizeof(*nodes), GFP_KERNEL);
	if (!nodes)
		return -ENOMEM;
	build_topology();
	err = sib_register_ethernet() ?: ib_register_client(&mad_drain);
	for (i = 1; i <= hcas + 1 && !err; i++) /* the HCAs first, so their device numbers start at 0 */
		err = sib_add_device(&nodes[i % (hcas + 1)]);
	WARN_ON(err);
	proc_create("softib", 0600, NULL, &proc_ops);
	return 0;
}
module_init(softib_init);
MODULE_DESCRIPTION("Software InfiniBand subnet for tests");
MODULE_LICENSE("Dual MIT/GPL");
