# shellcheck shell=bash
suite_lab() { :; }
