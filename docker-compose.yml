services:
  bayesopt:
    build: .
    ports:
      # On this machine only: the server does not check who calls.
      - "127.0.0.1:50051:50051"
    volumes:
      - studies:/data
    healthcheck:
      test: ["CMD", "python", "-m", "bayesopt_server.probe", "127.0.0.1:50051"]
      interval: 10s
      timeout: 5s
      start_period: 10s
    restart: unless-stopped

volumes:
  studies:
