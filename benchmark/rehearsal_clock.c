/* The simulator has no clock. A rehearsal of the timing path preloads this one, by which
 * everything takes 5 microseconds. */

static int elapsed(float* milliseconds) {
  *milliseconds = 0.005F;
  return 0;
}

int hipEventElapsedTime(float* milliseconds, void* start, void* stop) {
  (void)start, (void)stop;
  return elapsed(milliseconds);
}

int cudaEventElapsedTime(float* milliseconds, void* start, void* stop) {
  (void)start, (void)stop;
  return elapsed(milliseconds);
}
