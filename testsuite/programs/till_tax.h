#pragma once

extern int tax_rate;

long tax(long amount);
