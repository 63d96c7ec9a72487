// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lets PerfMgt requests reach a userspace agent on ports whose driver would
 * answer them. Experimental.
 *
 * The MAD layer offers every MAD to ops.process_mad first, and has no hook in
 * front of it. So while a port is claimed, that pointer names a wrapper here.
 */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/poll.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/srcu.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#include "pmad_take_over.h"

#if defined(CONFIG_PREEMPTION) && !defined(CONFIG_TASKS_RCU)
#error "A preemptible kernel needs CONFIG_TASKS_RCU to unload this module safely"
#endif

#define PERF_MGMT_CLASS_VERSION 1

struct claim {
	struct adapter __rcu *adapter;
	u32 port;
	bool device_removed;
	wait_queue_head_t removal;
	struct ib_mad at_release[PMAD_TAKE_OVER_MAX_SETS];
};

struct adapter {
	struct list_head list;
	struct ib_device *device;
	typeof_member(struct ib_device_ops, process_mad) driver_process_mad;
	unsigned int claimed_ports;
	struct claim *claims[];		/* by port number */
};

static LIST_HEAD(adapters);
/* Held to change the list, an adapter or a claim. */
static DEFINE_MUTEX(claims_lock);
/* Held to use an adapter, and around each call of a driver, which may sleep. */
DEFINE_STATIC_SRCU(calls);

static bool is_perf_mgmt_request(const struct ib_mad_hdr *hdr)
{
	return hdr->base_version == IB_MGMT_BASE_VERSION &&
	       hdr->mgmt_class == IB_MGMT_CLASS_PERF_MGMT &&
	       hdr->class_version == PERF_MGMT_CLASS_VERSION &&
	       (hdr->method == IB_MGMT_METHOD_GET ||
		hdr->method == IB_MGMT_METHOD_SET);
}

static struct adapter *adapter_of(const struct ib_device *device)
{
	struct adapter *adapter;

	list_for_each_entry_srcu(adapter, &adapters, list,
				 srcu_read_lock_held(&calls))
		if (adapter->device == device)
			return adapter;
	return NULL;
}

static int wrapped_process_mad(struct ib_device *device, int flags, u32 port,
			       const struct ib_wc *wc, const struct ib_grh *grh,
			       const struct ib_mad *in, struct ib_mad *out,
			       size_t *out_size, u16 *out_pkey_index)
{
	typeof(device->ops.process_mad) driver;
	int idx = srcu_read_lock(&calls);
	struct adapter *adapter = adapter_of(device);
	int result;

	/* Calls from sysfs carry no work completion. */
	if (adapter && wc && is_perf_mgmt_request(&in->mad_hdr) &&
	    rdma_is_port_valid(device, port) &&
	    READ_ONCE(adapter->claims[port])) {
		/*
		 * Success would reach an agent too, but with none registered
		 * the MAD layer would reply, and OpenSM reads that as zeros.
		 */
		result = IB_MAD_RESULT_FAILURE;
	} else {
		/* Pairs with remove_one(): unlisted implies unwrapped. */
		smp_rmb();
		driver = adapter ? adapter->driver_process_mad :
				   READ_ONCE(device->ops.process_mad);
		result = driver(device, flags, port, wc, grh, in, out, out_size,
				out_pkey_index);
	}
	srcu_read_unlock(&calls, idx);
	return result;
}

static int ask_driver(struct adapter *adapter, u32 port,
		      const struct ib_mad *request, struct ib_mad *reply)
{
	const int replied = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
	size_t size = sizeof(*reply);
	u16 pkey_index = 0;
	int result;

	if (!adapter->driver_process_mad)
		return -ENOMSG;
	result = adapter->driver_process_mad(adapter->device, 0, port, NULL,
					     NULL, request, reply, &size,
					     &pkey_index);
	/* Some drivers return an errno, whose bits would pass for a reply. */
	return result == replied ? 0 : -ENOMSG;
}

static struct adapter *claimed_adapter(struct claim *claim)
{
	return rcu_dereference_protected(claim->adapter,
					 lockdep_is_held(&claims_lock));
}

static void attach(struct claim *claim, struct adapter *adapter, u32 port)
{
	claim->port = port;
	rcu_assign_pointer(claim->adapter, adapter);
	WRITE_ONCE(adapter->claims[port], claim);
	/* A driver without the operation passes everything on already. */
	if (!adapter->claimed_ports++ && adapter->driver_process_mad)
		smp_store_release(&adapter->device->ops.process_mad,
				  wrapped_process_mad);
}

static void detach(struct claim *claim)
{
	struct adapter *adapter = claimed_adapter(claim);
	int i;

	if (!adapter)
		return;
	for (i = 0; i < PMAD_TAKE_OVER_MAX_SETS; i++) {
		const struct ib_mad *set = &claim->at_release[i];
		struct ib_mad reply = {};

		if (set->mad_hdr.base_version)
			ask_driver(adapter, claim->port, set, &reply);
	}
	RCU_INIT_POINTER(claim->adapter, NULL);
	WRITE_ONCE(adapter->claims[claim->port], NULL);
	if (!--adapter->claimed_ports)
		WRITE_ONCE(adapter->device->ops.process_mad,
			   adapter->driver_process_mad);
}

static struct adapter *adapter_by_index(u32 index)
{
	struct net *net = current->nsproxy->net_ns;
	struct adapter *adapter;

	list_for_each_entry(adapter, &adapters, list)
		if (adapter->device->index == index &&
		    rdma_dev_access_netns(adapter->device, net))
			return adapter;
	return NULL;
}

static int claim_port(struct claim *claim, u32 device_index, u32 port)
{
	struct adapter *adapter = adapter_by_index(device_index);

	if (!adapter || claim->device_removed)
		return -ENODEV;
	if (!rdma_is_port_valid(adapter->device, port))
		return -EINVAL;
	if (claimed_adapter(claim))
		return adapter->claims[port] == claim ? 0 : -EINVAL;
	/* ib_register_mad_agent() also takes the CM capability for QP1. */
	if (!rdma_cap_ib_cm(adapter->device, port) ||
	    rdma_cap_opa_mad(adapter->device, port))
		return -EOPNOTSUPP;
	if (adapter->claims[port])
		return -EBUSY;
	attach(claim, adapter, port);
	return 0;
}

static int ioctl_claim(struct claim *claim, const void __user *arg)
{
	struct pmad_take_over_port wanted;
	int err;

	if (copy_from_user(&wanted, arg, sizeof(wanted)))
		return -EFAULT;
	mutex_lock(&claims_lock);
	err = claim_port(claim, wanted.device_index, wanted.port);
	mutex_unlock(&claims_lock);
	return err;
}

static int ioctl_relay(struct claim *claim, void __user *arg)
{
	struct ib_mad request, reply = {};
	struct adapter *adapter;
	int idx, err;

	BUILD_BUG_ON(sizeof(request) != sizeof(struct pmad_take_over_mad));
	if (copy_from_user(&request, arg, sizeof(request)))
		return -EFAULT;
	if (!is_perf_mgmt_request(&request.mad_hdr))
		return -EINVAL;

	idx = srcu_read_lock(&calls);
	adapter = srcu_dereference(claim->adapter, &calls);
	err = adapter ? ask_driver(adapter, claim->port, &request, &reply) :
			-ENODEV;
	srcu_read_unlock(&calls, idx);
	if (err)
		return err;
	return copy_to_user(arg, &reply, sizeof(reply)) ? -EFAULT : 0;
}

static noinline int ioctl_at_release(struct claim *claim, const void __user *arg)
{
	struct ib_mad sets[PMAD_TAKE_OVER_MAX_SETS];
	int i;

	BUILD_BUG_ON(sizeof(sets) != sizeof(struct pmad_take_over_sets));
	if (copy_from_user(sets, arg, sizeof(sets)))
		return -EFAULT;
	for (i = 0; i < PMAD_TAKE_OVER_MAX_SETS; i++) {
		const struct ib_mad_hdr *hdr = &sets[i].mad_hdr;

		if (hdr->base_version && (!is_perf_mgmt_request(hdr) ||
					  hdr->method != IB_MGMT_METHOD_SET))
			return -EINVAL;
	}
	mutex_lock(&claims_lock);
	memcpy(claim->at_release, sets, sizeof(sets));
	mutex_unlock(&claims_lock);
	return 0;
}

static long claim_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	switch (cmd) {
	case PMAD_TAKE_OVER_CLAIM:
		return ioctl_claim(file->private_data, (void __user *)arg);
	case PMAD_TAKE_OVER_RELAY:
		return ioctl_relay(file->private_data, (void __user *)arg);
	case PMAD_TAKE_OVER_AT_RELEASE:
		return ioctl_at_release(file->private_data, (void __user *)arg);
	default:
		return -ENOTTY;
	}
}

/* systemd drops a stored descriptor that hangs up. */
static __poll_t claim_poll(struct file *file, poll_table *wait)
{
	struct claim *claim = file->private_data;

	poll_wait(file, &claim->removal, wait);
	return READ_ONCE(claim->device_removed) ? EPOLLHUP : 0;
}

static int claim_open(struct inode *inode, struct file *file)
{
	struct claim *claim = kzalloc(sizeof(*claim), GFP_KERNEL_ACCOUNT);

	if (!claim)
		return -ENOMEM;
	init_waitqueue_head(&claim->removal);
	file->private_data = claim;
	return nonseekable_open(inode, file);
}

static int claim_release(struct inode *inode, struct file *file)
{
	mutex_lock(&claims_lock);
	detach(file->private_data);
	mutex_unlock(&claims_lock);
	/* The wrapper only tests the pointer, so no grace period is needed. */
	kfree(file->private_data);
	return 0;
}

static const struct file_operations claim_fops = {
	.owner		= THIS_MODULE,
	.open		= claim_open,
	.release	= claim_release,
	.poll		= claim_poll,
	.unlocked_ioctl	= claim_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

static struct miscdevice misc = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= PMAD_TAKE_OVER_NAME,
	.fops	= &claim_fops,
};

static struct ib_client client;

static int add_one(struct ib_device *device)
{
	struct adapter *adapter;

	adapter = kzalloc(struct_size(adapter, claims, rdma_end_port(device) + 1),
			  GFP_KERNEL);
	if (!adapter)
		return -ENOMEM;
	adapter->device = device;
	adapter->driver_process_mad = device->ops.process_mad;
	ib_set_client_data(device, &client, adapter);

	mutex_lock(&claims_lock);
	list_add_rcu(&adapter->list, &adapters);
	mutex_unlock(&claims_lock);
	return 0;
}

static void remove_one(struct ib_device *device, void *client_data)
{
	struct adapter *adapter = client_data;
	struct claim *claim;
	u32 port;

	mutex_lock(&claims_lock);
	rdma_for_each_port(device, port) {
		claim = adapter->claims[port];
		if (!claim)
			continue;
		detach(claim);
		WRITE_ONCE(claim->device_removed, true);
		wake_up_poll(&claim->removal, EPOLLHUP);
	}
	/* A late call that misses the adapter must see the driver's pointer. */
	smp_wmb();
	list_del_rcu(&adapter->list);
	mutex_unlock(&claims_lock);

	/* The driver must not go while a relayed request is inside it. */
	synchronize_srcu_expedited(&calls);
	kfree(adapter);
}

static struct ib_client client = {
	.name	= PMAD_TAKE_OVER_NAME,
	.add	= add_one,
	.remove	= remove_one,
};

static int __init pmad_take_over_init(void)
{
	int err = ib_register_client(&client);

	if (err)
		return err;
	err = misc_register(&misc);
	if (err)
		ib_unregister_client(&client);
	return err;
}

static void __exit pmad_take_over_exit(void)
{
	misc_deregister(&misc);
	ib_unregister_client(&client);

	/*
	 * No pointer names the wrapper now, but its callers hold no reference
	 * to this module. Wait for those that have read the pointer to reach
	 * srcu_read_lock(), then for the driver to return to them, and then
	 * for their last instructions here.
	 */
	synchronize_rcu_tasks();
	synchronize_srcu_expedited(&calls);
	synchronize_rcu_tasks();
}

module_init(pmad_take_over_init);
module_exit(pmad_take_over_exit);
MODULE_DESCRIPTION("Passes PerfMgt on claimed InfiniBand ports to pmad (experimental)");
MODULE_LICENSE("GPL");
