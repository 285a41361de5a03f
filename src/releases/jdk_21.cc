#include "releases/release.h"

namespace siphon {

constinit const JdkRelease kJdk21 = {
    .feature = 21,
    .newest_class_file = 65,
    .first_free_thread_id = 2,
    .links_by_pool_index = false,
    .reflects_through_handles = true,
    .checks_native_binding = false,
    .has_security_manager = true,
    .dumps_os_ids_twice = true,
    .names_sealing_rules = false,
    .describes_missing_fields = true,
    .names_default_conflicts = false,
    .warns_of_attached_agents = true,
    .lists_wait_set_as_waiters = true,
    .verifies_redefined_library = false,
    .jni_table_length = 235,
    .direct_buffer_constructor = "(JJ)V",
};

}  // namespace siphon
