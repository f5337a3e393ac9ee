# cmake -DCOMPILE=command -DLINK=command -DHEADERS=a,b+c -DNAME=folder -DSUFFIX=cpp -P check_headers_alone.cmake
# Compiles each header alone, then links every object twice over, which exposes a missing `inline`.
# Headers joined by + share a file.

cmake_minimum_required(VERSION 3.25)
string(REPLACE "," ";" headers "${HEADERS}")
foreach(header IN LISTS headers)
  set(stem "${NAME}/${header}")
  string(REPLACE "+" ".hpp>\n#include <aligned/" names "${header}")
  file(WRITE "${stem}.${SUFFIX}" "#include <aligned/${names}.hpp>\n#include <aligned/${names}.hpp>\n")
  execute_process(COMMAND ${COMPILE} -c "${stem}.${SUFFIX}" -o "${stem}.o" COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND objects "${stem}.o")
endforeach()

file(WRITE "${NAME}/main.cpp" "int main() {}\n")
execute_process(COMMAND ${LINK} "${NAME}/main.cpp" ${objects} ${objects} -o "${NAME}/linked_twice"
  COMMAND_ERROR_IS_FATAL ANY)
