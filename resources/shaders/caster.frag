//VTK::System::Dec
in float pastCut;

void main() {
#ifdef CUT
  if (pastCut > 0.0) discard;
#endif
}
