cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 80)
project(user LANGUAGES CXX CUDA)
include(AlignedCheck)

add_library(solver kernel.cu host.cpp include/sample.hpp)
target_include_directories(solver PRIVATE include)
target_compile_definitions(solver PRIVATE WIDTH=16 "GREETING=\"two words\"")
aligned_add_check(solver MSVC 2015-x86)
