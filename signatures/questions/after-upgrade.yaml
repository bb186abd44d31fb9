text: Did it begin with an upgrade of a library, an image or the driver?
effort: known
answers:
  - value: 'yes'
    label: It began with an upgrade
    given_by: [began-with-an-upgrade, hang-tied-to-a-release, hang-tied-to-a-driver]
    causes: [library-version-bug, gpu-driver-bug]
  - value: 'no'
    label: No upgrade came before it
    usual: true
    causes: [library-version-bug, gpu-driver-bug]
