#include "recording/finished_share.hpp"

namespace coalesce {

double finished_share(const AccessProfile& profile) { return profile.why_stopped.empty() ? 1 : 0; }

}  // namespace coalesce
