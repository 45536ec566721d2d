#include "structures/joint.h"
