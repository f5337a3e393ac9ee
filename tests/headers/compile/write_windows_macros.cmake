# cmake -DCLANG=path -DMINGW=folder -P write_windows_macros.cmake
# Writes the macros of mingw-w64's <windows.h> to windows_macros.h, but for the names that compilers reserve.

cmake_minimum_required(VERSION 3.25)
file(WRITE windows.c "#include <windows.h>\n")
execute_process(COMMAND "${CLANG}" --target=x86_64-w64-mingw32 -isystem "${MINGW}" -E -dM -x c windows.c
  OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "#define (_|WIN32 |WIN64 |WINNT )[^\n]*\n" "" macros "${macros}")
string(REGEX REPLACE "#define ([A-Za-z0-9_]+)([^\n]*)" "#ifndef \\1\n#define \\1\\2\n#endif" macros "${macros}")
file(WRITE windows_macros.h "${macros}")
