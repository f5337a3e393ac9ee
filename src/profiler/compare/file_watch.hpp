#pragma once

// How the library that is preloaded into a run tells a FileJournal which files the run touches.
namespace coalesce::file_watch {

// Names the journal's folder.
constexpr const char* folder_variable = "COALESCE_FILE_JOURNAL";

// This file in the folder has an entry for each file: its State, the name of its copy in the folder, a space,
// its path and a zero byte.
constexpr const char* list_name = "list";

// Of a file, before the run first touched it.
enum class State : char { absent = 'a', saved = 's', unsaved = 'u' };

}  // namespace coalesce::file_watch
