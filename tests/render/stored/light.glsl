uniform Light { vec4 unused; vec4 ambient; } light;
