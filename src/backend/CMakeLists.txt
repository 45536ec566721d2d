file(GLOB shared_sources CONFIGURE_DEPENDS *.c)
add_library(spume_backend STATIC ${shared_sources} cpu/cpu.c cpu/team.c)
target_link_libraries(spume_backend PUBLIC spume_kernels Threads::Threads)

# The same loops once per instruction set; the program picks one as it starts.
function(spume_cpu_loops name lanes)
  add_library(spume_loops_${name} OBJECT cpu/loops.c cpu/full_loops.c)
  target_link_libraries(spume_loops_${name} PRIVATE spume_kernels)
  target_compile_definitions(spume_loops_${name} PRIVATE LANES=${lanes} CPU_LOOPS=cpu_loops_${name}
                                                           CPU_FULL_LOOP=cpu_full_loop_${name})
  target_compile_options(spume_loops_${name} PRIVATE -fopenmp-simd ${SPUME_LOOP_SANITIZERS} ${ARGN})
  target_sources(spume_backend PRIVATE $<TARGET_OBJECTS:spume_loops_${name}>)
endfunction()

spume_cpu_loops(baseline 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  spume_cpu_loops(avx2 8 -mavx2 -mfma -mbmi2 -mpopcnt)
  if(SPUME_SANITIZE) # instrumenting these loops is most of that build's time, and one width shows their faults
    target_compile_options(spume_loops_baseline PRIVATE -fno-sanitize=all)
    target_compile_definitions(spume_backend PRIVATE cpu_loops_avx512=cpu_loops_avx2)
  else()
    spume_cpu_loops(avx512 16 -mavx512f -mavx512dq -mavx512vl -mfma -mbmi2 -mpopcnt)
  endif()
endif()

file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
set(SPUME_CUDA_SOURCES ${cuda_sources} CACHE INTERNAL "")
if(SPUME_HAS_CUDA)
  add_library(spume_cuda OBJECT ${cuda_sources})
  target_compile_definitions(spume_cuda PRIVATE SPUME_CUDA_ARCHITECTURES="${SPUME_CUDA_ARCHITECTURES}"
                                                SPUME_CUDA_TOOLKIT="CUDA ${CMAKE_CUDA_COMPILER_VERSION}")
  target_compile_options(spume_cuda PRIVATE --fmad=false -Wno-deprecated-gpu-targets)
  if(SPUME_STRICT)
    target_compile_options(spume_cuda PRIVATE --Werror=all-warnings)
  endif()
  if(SPUME_STRICT AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13) # the registers are tuned for this compiler
    set_source_files_properties(cuda/kernels.cu PROPERTIES COMPILE_OPTIONS -Xptxas=-warn-spills,-warn-lmem-usage)
  endif()
else()
  add_library(spume_cuda OBJECT cuda/absent.c)
  target_compile_definitions(spume_cuda PRIVATE SPUME_CUDA_ABSENCE="${SPUME_CUDA_ABSENCE}")
endif()
target_link_libraries(spume_cuda PUBLIC spume_kernels)
