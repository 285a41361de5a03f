// The Java objects that stand for pools and collectors. Each is made once, when first asked for.
#pragma once

#include "service/memory_pools.h"
#include "thread/handles.h"

namespace siphon::management {

// A GcInfo has one attribute of the VM's own: the number of threads.
inline constexpr int kCollectorAttributeCount = 1;

ThrowOr<MemoryPool> PoolOfBean(Thread& self, Ref<> bean);
ThrowOr<Collector> CollectorOfBean(Thread& self, Ref<> bean);
ThrowOr<Ref<>> BeanOf(Thread& self, Collector collector);

ThrowOr<Ref<>> NewMemoryUsage(Thread& self, PoolUsage usage);
// Fills a MemoryUsage[] that has an element for each pool.
ThrowOr<void> FillUsages(Thread& self, Handle<ObjectArray> array, const PoolUsage* usages);

}  // namespace siphon::management
