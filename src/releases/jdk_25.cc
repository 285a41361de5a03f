#include "releases/release.h"

namespace siphon {

constinit const JdkRelease kJdk25 = {
    .feature = 25,
    .newest_class_file = 69,
    .first_free_thread_id = 4,
    .links_by_pool_index = false,
    .reflects_through_handles = true,
    .checks_native_binding = true,
    .has_security_manager = false,
    .dumps_os_ids_twice = true,
    .names_sealing_rules = true,
    .describes_missing_fields = true,
    .names_default_conflicts = true,
    .warns_of_attached_agents = true,
    .lists_wait_set_as_waiters = false,
    .verifies_redefined_library = true,
    .jni_table_length = 236,
    .direct_buffer_constructor = "(JJ)V",
};

}  // namespace siphon
