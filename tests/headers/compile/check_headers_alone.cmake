# cmake -DCOMPILE=command -DLINK=command -DHEADERS=a,b -DNAME=folder -DSUFFIX=cpp -P check_headers_alone.cmake
# Compiles each header alone, then links every object twice over, which exposes a missing `inline`.

cmake_minimum_required(VERSION 3.25)
string(REPLACE "," ";" headers "${HEADERS}")
foreach(header IN LISTS headers)
  set(stem "${NAME}/${header}")
  file(WRITE "${stem}.${SUFFIX}" "#include <aligned/${header}.hpp>\n#include <aligned/${header}.hpp>\n")
  execute_process(COMMAND ${COMPILE} -c "${stem}.${SUFFIX}" -o "${stem}.o" COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND objects "${stem}.o")
endforeach()

file(WRITE "${NAME}/main.cpp" "int main() {}\n")
execute_process(COMMAND ${LINK} "${NAME}/main.cpp" ${objects} ${objects} -o "${NAME}/linked_twice"
  COMMAND_ERROR_IS_FATAL ANY)
