from bayesopt_server.main import main

main()
