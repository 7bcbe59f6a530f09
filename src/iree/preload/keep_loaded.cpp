// Preloaded beside a sanitizer. A driver that is unloaded before the leak check has no names in its stacks,
// and all that its globals pointed to looks lost.
extern "C" int dlclose(void* /*library*/) {
  return 0;
}
