#include "releases/release.h"

namespace siphon {

constinit const JdkRelease kJdk17 = {
    .feature = 17,
    .newest_class_file = 61,
    .first_free_thread_id = 0,
    .links_by_pool_index = true,
    .reflects_through_handles = false,
    .checks_native_binding = false,
    .has_security_manager = true,
    .dumps_os_ids_twice = false,
    .names_sealing_rules = false,
    .describes_missing_fields = false,
    .names_default_conflicts = false,
    .warns_of_attached_agents = false,
    .lists_wait_set_as_waiters = true,
    .verifies_redefined_library = false,
    .jni_table_length = 234,
    .direct_buffer_constructor = "(JI)V",
};

}  // namespace siphon
