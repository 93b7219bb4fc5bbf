from carambola._cli import main

main()
