services:
  tonemeter:
    build: { context: ., target: serve }
    ports: ["127.0.0.1:${TONEMETER_PORT:-8000}:8000"]
    environment:
      - TONEMETER_API_KEY
      - TONEMETER_CORS_ORIGINS
      - TONEMETER_DEFAULT_MODEL
      - TONEMETER_WORKERS
      - TONEMETER_JSON_LOGS
      - TONEMETER_ACCESS_LOG
    volumes: ["./bundles:/bundles:ro"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s
    restart: unless-stopped

  # docker compose run --rm --user "$(id -u):$(id -g)" train
  train:
    profiles: [train]
    build: { context: ., target: train }
    user: "1000:1000"
    command: [train, /data/reviews.csv, --out, /bundles/reviews]
    volumes: ["./bundles:/bundles", "${DATA:-./examples}:/data:ro"]
    shm_size: 1gb
    cap_drop: [ALL]
