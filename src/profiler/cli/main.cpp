#include <cstdio>

#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "recording/input_error.hpp"

namespace {

int fail(const std::exception& error, int status) {
  std::fprintf(stderr, "coalesce-report: %s\n", error.what());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace coalesce;
  try {
    const auto parsed = parse_options(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    return execute(std::get<Options>(parsed));
  } catch (const InputError& error) {
    return fail(error, exit_status::bad_input);
  } catch (const StartError& error) {
    return fail(error, error.status);
  } catch (const std::exception& error) {
    return fail(error, exit_status::own_failure);
  }
}
