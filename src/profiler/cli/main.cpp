#include <malloc.h>

#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "cli/suggestion.hpp"
#include "cli/terminal.hpp"
#include "recording/input_error.hpp"
#include "session/child_process.hpp"

int main(int argc, char** argv) {
  using namespace coalesce;
#ifdef M_MXFAST
  // A large JSON tree is millions of small blocks, which glibc's fast bins are slow to take back.
  mallopt(M_MXFAST, 0);
#endif
  std::optional<Options> options;
  try {
    options = parse_options({argv + 1, argv + argc});
    return options ? execute(*options) : 0;
  } catch (const InputError& error) {
    complain(error.what());
    return exit_status::bad_input;
  } catch (const StartError& error) {
    const bool is_missing = error.status == StartError::not_found;
    complain(error.what() + (is_missing ? suggestion(options->run.command.front(), command_names) : ""));
    return error.status;
  } catch (const std::exception& error) {
    complain(error.what());
    return exit_status::own_failure;
  }
}
