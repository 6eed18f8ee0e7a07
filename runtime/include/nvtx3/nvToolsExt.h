/* Where newer toolkits keep this header. */
#include "../nvToolsExt.h"
