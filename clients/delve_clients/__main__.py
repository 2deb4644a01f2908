from delve_clients.cli import main

main()
