// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The parents of the devices: platform devices that look in sysfs as PCI functions do. */
#include <linux/module.h>
#include <linux/platform_device.h>

#include "softib.h"

struct sib_function {
	struct list_head list;
	struct sib_function_shape shape;
	struct platform_device *parent;
	unsigned int users;
};

static LIST_HEAD(functions);

static uint uplink_speed = 32;
module_param(uplink_speed, uint, 0644);
MODULE_PARM_DESC(uplink_speed, "of the link between the PCIe switch and its root port, in GT/s");

/* The ports above an adapter: a slot, or a switch and its root port. */
enum { SLOT, ROOT_PORT, UPSTREAM, DOWNSTREAM, BRIDGES };
static const struct sib_function_shape bridges[BRIDGES] = {
	[SLOT] = { .pci = "0000:f1:00.0", .driver = "pcieport", .pcie_width = 16 },
	[ROOT_PORT] = { .pci = "0000:f2:01.0", .driver = "pcieport", .pcie_width = 16, .pcie_most = 32 },
	[UPSTREAM] = { .pci = "0000:f3:00.0", .driver = "pcieport", .pcie_width = 16, .pcie_most = 32 },
	[DOWNSTREAM] = { .pci = "0000:f4:00.0", .driver = "pcieport", .pcie_width = 16, .pcie_most = 32 },
};

static u64 speed_of(const struct sib_function_shape *shape)
{
	if (!strcmp(shape->pci, bridges[ROOT_PORT].pci) || !strcmp(shape->pci, bridges[UPSTREAM].pci))
		return uplink_speed;
	return shape->pcie_speed ?: shape->pcie_most ?: 16;
}

/* A name, and a read-only section with one vendor field. */
static ssize_t vpd_show(struct device *dev, struct device_attribute *attr, char *out)
{
	static const char head[] = "\x82\x06\x00softib\x90\x20\x00PN\x03labV0\x13MLX:MN=";
	static const char tail[] = ":RV\x01\xa7\x78";
	const struct sib_function_shape *shape = dev_get_platdata(dev);

	memcpy(out, head, sizeof(head) - 1);
	return sizeof(head) - 1 + sprintf(out + sizeof(head) - 1, "%s%s", shape->vpd_sw_mng ? ":SMDL=SW_MNG" : ":MODL=CX755A", tail);
}
static DEVICE_ATTR(vpd, 0600, vpd_show, NULL);

#define SHAPE_ATTR(name, ...) \
	static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *out) \
	{ \
		const struct sib_function_shape *shape __maybe_unused = dev_get_platdata(dev); \
		return sysfs_emit(out, __VA_ARGS__); \
	} \
	static DEVICE_ATTR_RO(name)

SHAPE_ATTR(sfnum, "%llu\n", shape->subfunction);
SHAPE_ATTR(current_link_width, "%llu\n", shape->pcie_width);
SHAPE_ATTR(current_link_speed, "%llu.0 GT/s PCIe\n", speed_of(shape));
SHAPE_ATTR(max_link_width, "16\n");
SHAPE_ATTR(max_link_speed, "%llu.0 GT/s PCIe\n", shape->pcie_most ?: 16);

static struct attribute *physical_attrs[] = { &dev_attr_vpd.attr, NULL };
ATTRIBUTE_GROUPS(physical);
static struct attribute *subfunction_attrs[] = { &dev_attr_sfnum.attr, NULL };
ATTRIBUTE_GROUPS(subfunction);
static struct attribute *pcie_attrs[] = {
	&dev_attr_current_link_width.attr, &dev_attr_current_link_speed.attr, &dev_attr_max_link_width.attr,
	&dev_attr_max_link_speed.attr, NULL
};
ATTRIBUTE_GROUPS(pcie);

static struct device_driver *driver_named(const char *name)
{
	struct device_driver *known = driver_find(name, &platform_bus_type);
	struct platform_driver *driver;

	if (known)
		return known;
	driver = kzalloc(sizeof(*driver), GFP_KERNEL | __GFP_NOFAIL);
	driver->driver.name = kstrdup(name, GFP_KERNEL | __GFP_NOFAIL);
	WARN_ON(platform_driver_register(driver));
	return &driver->driver;
}

static struct platform_device *add_parent(const struct sib_function_shape *shape);

/* Null for one at the top. Each is added when it is first needed. */
static struct device *bridge_above(const struct sib_function_shape *shape)
{
	static struct platform_device *added[BRIDGES];
	int above = shape->pcie_switch ? DOWNSTREAM : SLOT;

	if (!shape->pcie_width || shape == &bridges[SLOT] || shape == &bridges[ROOT_PORT])
		return NULL;
	if (shape == &bridges[UPSTREAM] || shape == &bridges[DOWNSTREAM])
		above = shape - bridges - 1;
	added[above] = added[above] ?: add_parent(&bridges[above]);
	return added[above] ? &added[above]->dev : NULL;
}

static struct platform_device *add_parent(const struct sib_function_shape *shape)
{
	static const struct sib_function_shape physical = { .pci = "0000:f0:00.0", .driver = "softib" };
	static struct platform_device *physfn;
	struct platform_device *parent = platform_device_alloc(shape->pci, PLATFORM_DEVID_NONE);

	if (!parent)
		return NULL;
	parent->dev.driver = driver_named(shape->driver); /* bound as it is added, with no matching */
	parent->dev.groups = shape->virtual_function ? NULL : shape->subfunction ? subfunction_groups :
			     shape->pcie_width ? pcie_groups : physical_groups;
	parent->dev.parent = bridge_above(shape);
	if (platform_device_add_data(parent, shape, sizeof(*shape)) || platform_device_add(parent)) {
		platform_device_put(parent);
		return NULL;
	}
	if (shape->virtual_function) {
		physfn = physfn ?: add_parent(&physical);
		WARN_ON(!physfn || sysfs_create_link(&parent->dev.kobj, &physfn->dev.kobj, "physfn"));
	}
	return parent;
}

static struct sib_function *function_at(const char *pci)
{
	struct sib_function *function;

	list_for_each_entry(function, &functions, list)
		if (!strcmp(function->shape.pci, pci))
			return function;
	function = kzalloc(sizeof(*function), GFP_KERNEL | __GFP_NOFAIL);
	list_add(&function->list, &functions);
	return function;
}

/* A function stays when its device goes. One that another device is using is shared as it is. */
struct device *sib_get_function(struct sib_node *node)
{
	const struct sib_function_shape *shape = &node->shape.function;
	struct sib_function *function = function_at(shape->pci);

	if (!function->users && memcmp(&function->shape, shape, sizeof(*shape))) {
		platform_device_unregister(function->parent);
		function->shape = *shape;
		function->parent = add_parent(shape);
	}
	function->users++;
	node->function = function;
	return function->parent ? &function->parent->dev : NULL;
}

void sib_put_function(struct sib_node *node)
{
	node->function->users--;
}
