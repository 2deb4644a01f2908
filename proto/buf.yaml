version: v2
lint:
  use: [STANDARD, COMMENTS]
  except: [SERVICE_SUFFIX] # The services are Arena, Lobby and so on.
breaking:
  use: [FILE]
