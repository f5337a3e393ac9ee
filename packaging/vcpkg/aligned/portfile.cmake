# The project is not published, so this overlay port installs the headers of the checkout that holds it.
get_filename_component(SOURCE_PATH "${CURRENT_PORT_DIR}/../../.." ABSOLUTE)

set(VCPKG_BUILD_TYPE release)
# The project has no licence yet.
set(VCPKG_POLICY_SKIP_COPYRIGHT_CHECK enabled)

vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}"
  OPTIONS -DALIGNED_BUILD_PROFILER=OFF -DALIGNED_BUILD_CHECK=OFF -DALIGNED_BUILD_TESTS=OFF -DALIGNED_BUILD_EXAMPLES=OFF)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH share/cmake/aligned)

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
