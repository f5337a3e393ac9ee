# Both need aligned-check on PATH. In `args`, name a solution, or a build directory with -p.
- id: aligned-check
  name: aligned-check
  description: Checks the whole project, when a source, a header or a project file has changed.
  entry: aligned-check
  language: system
  files: (?i)\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inl|sln|slnx|vcxproj|props)$
  pass_filenames: false
  args: [-p, build]

- id: aligned-check-changed
  name: aligned-check (changed sources)
  description: Checks only the sources that have changed, each with its project's flags.
  entry: aligned-check
  language: system
  files: (?i)\.(c|cc|cpp|cxx|cu)$
  require_serial: true
  args: [-p, build]
