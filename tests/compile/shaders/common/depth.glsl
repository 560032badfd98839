const float DEPTH = 0.5;
