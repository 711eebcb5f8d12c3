//! What the vendors' compilers, linkers and libraries make of kernels, as far as that shows with no GPU.

use crate::{Workspace, succeeds};

const SHIFTED: &str = r#"void pull(const float *mass, float *force, int n) {
#pragma acc parallel loop present(mass[0:n], force[0:n])
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += mass[j] * i;
    force[i] = sum;
  }
}
void count(const int *keys, int *bins, int *few, int first, int n) {
#pragma omp target teams distribute parallel for map(keys[0:n]) reduction(+: bins[first:100], few[first:4])
  for (int i = 0; i < n; i++) bins[keys[i]]++, few[keys[i] / 25]++;
}
"#;

/// An offset in LDS or scratch has 32 bits. One that is negative carries into the aperture when a subscript is added.
#[test]
fn no_amd_address_is_stepped_back_from_the_start_of_an_object() {
    let space = Workspace::with(&[("a.cpp", SHIFTED)]);
    let mut command = space.line("offramp c++ --backend=hip --arch=gfx90a -O3 -c a.cpp -o a.ll");
    succeeds(command.env("HIPCC_COMPILE_FLAGS_APPEND", "--cuda-device-only -S -emit-llvm"));
    let code = space.read("a.ll");
    assert!(code.contains("addrspace(3)") && code.contains("addrspace(5)"), "{code}");
    for function in code.split("\ndefine ") {
        let negations = function.lines().filter(|line| line.contains(" = sub ") && line.contains(" 0, %"));
        for value in negations.filter_map(|line| line.split_whitespace().next()) {
            let steps_back =
                |line: &&str| line.contains("getelementptr") && line.split([' ', ',']).any(|word| word == value);
            assert_eq!(function.lines().find(steps_back), None);
        }
    }
}
