// The only file that is compiled again for each chip.
#include "../settings.h"

const char offramp_sim::chip_name[] = OFFRAMP_SIM_ARCH;
