// SPDX-License-Identifier: GPL-2.0
/* What can be learnt of the GPU and its driver without touching a register. */
#include <linux/bitfield.h>
#include <linux/clk.h>
#include <linux/kernfs.h>
#include <linux/module.h>
#include <linux/pm_opp.h>
#include <drm/panfrost_drm.h>

#include "mali.h"

/* From Bifrost on, the middle of the id is a revision of the architecture. */
#define PRODUCT_BITS	0xf00f

static const struct product {
	u16 id;
	bool old_layout;
	const char *name;
} products[] = {
	{ 0x0600, true, "T600" }, { 0x0620, true, "T620" }, { 0x0720, true, "T720" },
	{ 0x0750, false, "T760" }, { 0x0820, false, "T820" }, { 0x0830, false, "T830" },
	{ 0x0860, false, "T860" }, { 0x0880, false, "T880" },
	{ 0x6000, false, "G71" }, { 0x6001, false, "G72" }, { 0x7000, false, "G51" },
	{ 0x7001, false, "G76" }, { 0x7002, false, "G52" }, { 0x7003, false, "G31" },
	{ 0x9001, false, "G57" }, { 0x9003, false, "G57" },
};

static const struct product *find_product(u32 id)
{
	if (id >= MALI_FIRST_BIFROST)
		id &= PRODUCT_BITS;
	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		if (products[i].id == id)
			return &products[i];
	return NULL;
}

static void judge(struct invpkg_gpu_info *info)
{
	const struct product *product = find_product(info->product_id);

	if (!product) {
		info->absent = INVPKG_GPU_ABSENT_UNKNOWN_GPU;
		scnprintf(info->reason, sizeof(info->reason),
			  "invpkg does not know the counters of Mali product %#x",
			  info->product_id);
	} else if (product->old_layout) {
		info->absent = INVPKG_GPU_ABSENT_OLD_LAYOUT;
		scnprintf(info->reason, sizeof(info->reason),
			  "Mali-%s has the v4 counter layout, which invpkg does not read",
			  product->name);
	} else {
		info->nr_counters = BLOCK_WORDS;
	}
}

#define PARAM(name) value[DRM_PANFROST_PARAM_##name]

int invpkg_mali_describe(struct device *dev, struct mali_features *features)
{
	struct invpkg_gpu_info *info = &features->info;
	u64 value[DRM_PANFROST_PARAM_JS_FEATURES0 + MALI_QUEUES];
	int err = invpkg_mali_read_params(dev, value, ARRAY_SIZE(value));

	if (err)
		return err;
	info->product_id = PARAM(GPU_PROD_ID);
	info->revision = PARAM(GPU_REVISION);
	info->core_mask = PARAM(SHADER_PRESENT);
	info->cores = hweight64(info->core_mask);
	info->l2_slices = FIELD_GET(MEM_FEATURES_SLICES, PARAM(MEM_FEATURES)) + 1;
	info->bus_bytes = BIT(FIELD_GET(L2_FEATURES_BUS_BITS, PARAM(L2_FEATURES)) % 32) / 8;
	features->tilers = PARAM(TILER_PRESENT);
	features->l2_caches = PARAM(L2_PRESENT);
	features->spaces = PARAM(AS_PRESENT) & GENMASK(MAX_SPACES - 1, 0);
	info->address_spaces = hweight32(features->spaces);
	for (int i = 0; i < MALI_QUEUES; i++)
		features->job_types[i] = value[DRM_PANFROST_PARAM_JS_FEATURES0 + i];
	judge(info);
	return 0;
}

void invpkg_mali_read_clock(struct device *dev, struct invpkg_gpu_info *info)
{
	struct clk *clk = clk_get(dev, NULL);
	unsigned long highest = ULONG_MAX;
	struct dev_pm_opp *opp;

	if (!IS_ERR(clk)) {
		info->clock_hz = clk_get_rate(clk);
		clk_put(clk);
	}
	info->max_clock_hz = info->clock_hz;
	/* Without a table of operating points the search below would log an error. */
	if (dev_pm_opp_get_opp_count(dev) <= 0)
		return;
	opp = dev_pm_opp_find_freq_floor(dev, &highest);
	if (IS_ERR(opp))
		return;
	dev_pm_opp_put(opp);
	info->max_clock_hz = max_t(u64, info->clock_hz, highest);
}

static struct module_attribute *find_attribute(struct kobject *module, const char *name)
{
	struct kernfs_node *directory = kernfs_find_and_get(module->sd, "parameters");
	struct kernfs_node *node = directory ? kernfs_find_and_get(directory, name) : NULL;
	struct attribute *attribute = node ? node->priv : NULL;

	kernfs_put(node);
	kernfs_put(directory);
	return attribute ? container_of(attribute, struct module_attribute, attr) : NULL;
}

/* Through sysfs's objects, which a built-in driver has too. They last while it is bound. */
int invpkg_mali_parameter_open(struct mali_parameter *parameter)
{
	struct kset *modules = THIS_MODULE->mkobj.kobj.kset;

	*parameter = (struct mali_parameter){ .page = (char *)__get_free_page(GFP_KERNEL) };
	if (!parameter->page)
		return -ENOMEM;
	if (modules)
		parameter->module = kset_find_obj(modules, "panfrost");
	if (parameter->module)
		parameter->attribute = find_attribute(parameter->module, "unstable_ioctls");
	return 0;
}

void invpkg_mali_parameter_close(struct mali_parameter *parameter)
{
	kobject_put(parameter->module);
	free_page((unsigned long)parameter->page);
}

bool invpkg_mali_parameter_is_on(const struct mali_parameter *parameter)
{
	struct module_kobject *module;

	if (!parameter->attribute)
		return false;
	module = container_of(parameter->module, struct module_kobject, kobj);
	return parameter->attribute->show(parameter->attribute, module, parameter->page) <= 0 ||
	       parameter->page[0] != 'N';
}
