#include "validators/host/host_release.h"
