enable_language(CXX)

add_library(mock_cuda STATIC device.cpp grid.cpp launch.cpp memory.cpp runtime.cpp settings.cpp stream.cpp)
# As one unit, since the standard headers are most of each file's time to compile and to lint.
set_target_properties(mock_cuda PROPERTIES UNITY_BUILD ON
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
target_include_directories(mock_cuda PUBLIC include)
target_compile_definitions(mock_cuda PUBLIC MOCK_CUDA)
target_link_libraries(mock_cuda PRIVATE PkgConfig::JANSSON)

# Objects, so that its MPI functions come before the library's in whatever links them.
add_library(mock_mpi OBJECT mpi.cpp)
target_compile_definitions(mock_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(mock_mpi PUBLIC mock_cuda MPI::MPI_C)
target_sources(mock_mpi INTERFACE $<TARGET_OBJECTS:mock_mpi>)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
foreach(source ${tests})
  cmake_path(GET source STEM name)
  add_executable(cuda_runtime_${name} ${source})
  target_link_libraries(cuda_runtime_${name} PRIVATE test_support mock_cuda)
  add_test(NAME cuda_runtime_${name} COMMAND cuda_runtime_${name})
  # Each test needs a process of its own, and some must end in a plain segmentation fault.
  set_tests_properties(cuda_runtime_${name} PROPERTIES ENVIRONMENT_MODIFICATION
    "CK_FORK=set:yes;CUDA_VISIBLE_DEVICES=unset:;ASAN_OPTIONS=string_append::handle_segv=0")
endforeach()
target_link_libraries(cuda_runtime_mpi_test PRIVATE mock_mpi spume_comm)
set_property(TEST cuda_runtime_mpi_test PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0 ${MPI_TEST_ENVIRONMENT})
