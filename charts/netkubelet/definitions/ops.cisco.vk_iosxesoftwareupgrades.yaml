---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: iosxesoftwareupgrades.ops.cisco.vk
spec:
  group: ops.cisco.vk
  names:
    categories:
    - netkubelet
    kind: IOSXESoftwareUpgrade
    listKind: IOSXESoftwareUpgradeList
    plural: iosxesoftwareupgrades
    shortNames:
    - xeupgrade
    singular: iosxesoftwareupgrade
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.deviceRef.name
      name: Device
      type: string
    - jsonPath: .spec.targetVersion
      name: Target
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.transferProgress.percent
      name: Sent%
      type: integer
    - jsonPath: .status.runningVersion
      name: Running
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          IOSXESoftwareUpgrade installs and activates an image on one device. Deleting it before the
          activation is sent cancels it; afterwards the deletion waits for the outcome.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: UpgradeSpec cannot change.
            properties:
              allowDowngrade:
                description: AllowDowngrade permits a target that is older than the
                  running version.
                type: boolean
              deviceRef:
                description: DeviceRef names a CiscoDevice in the same namespace.
                properties:
                  name:
                    description: Name of the CiscoDevice.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              force:
                description: Force activates despite an unsaved running configuration,
                  which is then lost.
                type: boolean
              imageSource:
                description: ImageSource is exactly one of url, deviceFile and preinstalled.
                properties:
                  configMapRef:
                    description: ConfigMapRef is refused. Use url.
                    properties:
                      name:
                        description: Name of the object.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  deviceFile:
                    description: DeviceFile is an image that is already on the device.
                      It is read back to check its digest.
                    properties:
                      path:
                        description: DevicePath is a file on a device, such as flash:/file.bin.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: must be one file on flash, bootflash, harddisk,
                            usbflash0 or usbflash1, such as flash:/file.bin, without
                            spaces, wildcards or '..'
                          rule: self.matches('^(flash|bootflash|harddisk|usbflash0|usbflash1):/?([A-Za-z0-9_+][-A-Za-z0-9_.+]*/)*[A-Za-z0-9_+][-A-Za-z0-9_.+]*$')
                      sha256:
                        description: SHA256 is a digest as sha256sum prints it.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - messageExpression: '''a SHA-256 is 64 lower-case hex digits,
                            as sha256sum prints it; '' + (self.matches(''^[0-9a-fA-F]{64}$'')
                            ? ''write this one in lower case'' : self.matches(''^(?i)sha256[:=]'')
                            ? ''remove the prefix'' : size(self) == 128 ? ''this is
                            as long as a SHA-512'' : size(self) == 32 ? ''this is
                            as long as an MD5'' : ''remove any file name, space or
                            line break'')'
                          rule: self.matches('^[0-9a-f]{64}$')
                    required:
                    - path
                    - sha256
                    type: object
                  localPath:
                    description: LocalPath is refused. Use deviceFile or preinstalled.
                    type: string
                  localPathSHA256:
                    description: LocalPathSHA256 is refused. Use deviceFile.
                    type: string
                  preinstalled:
                    description: Preinstalled activates a version that the device
                      has already installed. Write it as {}.
                    type: object
                  sha256:
                    description: SHA256 of the image at url. The device is told to
                      install only if it matches.
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - messageExpression: '''a SHA-256 is 64 lower-case hex digits,
                        as sha256sum prints it; '' + (self.matches(''^[0-9a-fA-F]{64}$'')
                        ? ''write this one in lower case'' : self.matches(''^(?i)sha256[:=]'')
                        ? ''remove the prefix'' : size(self) == 128 ? ''this is as
                        long as a SHA-512'' : size(self) == 32 ? ''this is as long
                        as an MD5'' : ''remove any file name, space or line break'')'
                      rule: self.matches('^[0-9a-f]{64}$')
                  url:
                    description: URL is streamed through the network worker to the
                      device.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be the https, http or sftp URL of a file; for
                        tftp, ftp or scp, copy the image to the device and use deviceFile
                      rule: self.matches('^(https?|sftp)://[^/?#[:space:]]+/[^[:space:]]+$')
                    - message: 'a login does not belong in the URL: put it in a Secret
                        and set urlSecretRef'
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                  urlSecretRef:
                    description: |-
                      URLSecretRef names a Secret from the CiscoDevice's allowedSecrets. Its keys allowedScheme,
                      allowedHost and allowedPort must match the url. It may hold username, password, privateKey,
                      passphrase, knownHosts and ca.crt.
                    properties:
                      name:
                        description: Name of the Secret. To name it in a CiscoDevice
                          or NetworkController, you need the verb get or use on it.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'localPath is not supported: use deviceFile for a file
                    on the device, or preinstalled'
                  rule: '!has(self.localPath) && !has(self.localPathSHA256)'
                - message: 'configMapRef is not supported, since no image fits a ConfigMap:
                    use url'
                  rule: '!has(self.configMapRef)'
                - message: set exactly one of url, deviceFile and preinstalled
                  rule: '[has(self.url), has(self.deviceFile), has(self.preinstalled)].filter(set,
                    set).size() == 1'
                - message: url and sha256 go together; deviceFile has its own sha256
                  rule: has(self.url) == has(self.sha256)
                - message: urlSecretRef needs an https or sftp url
                  rule: '!has(self.urlSecretRef) || has(self.url) && !self.url.startsWith(''http:'')'
                - message: an sftp url needs urlSecretRef, for the login and the server's
                    host key
                  rule: has(self.urlSecretRef) || !has(self.url) || !self.url.startsWith('sftp:')
              installTimeoutSeconds:
                default: 3600
                description: InstallTimeoutSeconds bounds the transfer and the install
                  together.
                format: int32
                maximum: 86400
                minimum: 60
                type: integer
              maintenanceWindow:
                description: |-
                  MaintenanceWindow holds back the activation, but not the transfer. The activation starts
                  only if rebootTimeoutSeconds fits into what is left of the window.
                properties:
                  notAfter:
                    description: NotAfter is when the device must be back.
                    format: date-time
                    type: string
                  notBefore:
                    description: NotBefore is the earliest start of a disruption.
                    format: date-time
                    type: string
                  recurring:
                    description: RecurringWindow opens at the same local time on each
                      of its days.
                    properties:
                      days:
                        description: Days on which the window opens. Unset means every
                          day.
                        items:
                          enum:
                          - Monday
                          - Tuesday
                          - Wednesday
                          - Thursday
                          - Friday
                          - Saturday
                          - Sunday
                          type: string
                        maxItems: 7
                        type: array
                        x-kubernetes-list-type: set
                      end:
                        description: End is on the next day if it is not later than
                          start.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: must be HH:MM on the 24-hour clock, such as 22:30;
                            midnight is 00:00
                          rule: self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')
                      start:
                        description: TimeOfDay is a time on the 24-hour clock, in
                          quotes.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: must be HH:MM on the 24-hour clock, such as 22:30;
                            midnight is 00:00
                          rule: self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')
                      timeZone:
                        description: TimeZone is an IANA name, such as Europe/Berlin
                          or UTC.
                        maxLength: 64
                        minLength: 1
                        type: string
                    required:
                    - end
                    - start
                    - timeZone
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set notBefore, notAfter or recurring
                  rule: has(self.notBefore) || has(self.notAfter) || has(self.recurring)
                - message: notBefore must be earlier than notAfter
                  rule: '!has(self.notBefore) || !has(self.notAfter) || self.notBefore
                    < self.notAfter'
              maxRetries:
                description: MaxRetries is refused.
                format: int32
                type: integer
              notAfter:
                description: |-
                  NotAfter is a time past which nothing is begun, so that a cluster restored from Git does not
                  repeat the upgrade. An activation that was already sent is still verified and rolled back.
                format: date-time
                type: string
              rebootTimeoutSeconds:
                default: 1800
                description: RebootTimeoutSeconds is how long the device may take
                  to return. After that it is quarantined.
                format: int32
                maximum: 86400
                minimum: 60
                type: integer
              resumePolicy:
                description: ResumePolicy is refused.
                type: string
              rollbackOnFailure:
                default: true
                description: RollbackOnFailure activates the previous version again
                  if the wrong one boots.
                type: boolean
              saveConfig:
                description: SaveConfig saves an unsaved running configuration before
                  the activation, which it would otherwise block.
                type: boolean
              strategy:
                default: Reload
                description: Strategy Reload activates the image, which interrupts
                  traffic. PrepareOnly stops once it is installed.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: the strategies are Reload and PrepareOnly; ISSU is not
                    supported, and devices reload despite NoReboot, so use PrepareOnly
                    to stage an image
                  rule: self in ['Reload', 'PrepareOnly']
              targetVersion:
                description: TargetVersion is what the image must hold. A device that
                  already runs it is left alone.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a version such as 17.18.3, 17.15.04c or 17.18.03.0.5496
                  rule: self.matches('^[0-9]+([.][0-9]+[a-z]?)+$')
            required:
            - deviceRef
            - imageSource
            - targetVersion
            type: object
            x-kubernetes-validations:
            - message: 'the spec cannot change: delete the upgrade and create another'
              rule: self == oldSelf
            - message: 'resumePolicy and maxRetries are not supported: an interrupted
                transfer is tried again until installTimeoutSeconds has passed'
              rule: '!has(self.resumePolicy) && !has(self.maxRetries)'
          status:
            default:
              observedGeneration: -1
            description: UpgradeStatus is written by the device's network worker.
            properties:
              acknowledgement:
                description: Acknowledgement is the app-hosting worker's word that
                  it is at rest.
                properties:
                  apps:
                    description: Apps are those on the device, whoever owns them.
                    items:
                      description: AcknowledgedApp is an app as it was before the
                        disruption.
                      properties:
                        id:
                          type: string
                        pod:
                          description: Pod is namespace/name, and empty for an app
                            that is not ours.
                          type: string
                        state:
                          description: State is the app's state on the device.
                          type: string
                      required:
                      - id
                      - state
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  incarnation:
                    description: Incarnation is the holder of the worker's Lease and
                      the time at which it took it.
                    type: string
                  time:
                    format: date-time
                    type: string
                required:
                - incarnation
                - time
                type: object
              calls:
                description: Calls lists the calls that cannot be repeated. Each is
                  recorded before it is sent.
                items:
                  description: Call is a call that is sent at most once.
                  properties:
                    bootTime:
                      description: BootTime is the device's last boot before the call.
                      format: date-time
                      type: string
                    deviceTime:
                      description: DeviceTime is the device's own clock before the
                        call.
                      format: date-time
                      type: string
                    message:
                      type: string
                    name:
                      type: string
                    reply:
                      description: Reply is None, Accepted, Declined or Failed. None
                        and Accepted are settled by looking at the device.
                      type: string
                    time:
                      description: Time is when it was recorded, just before it was
                        sent.
                      format: date-time
                      type: string
                    via:
                      description: Via is the protocol by which a device was asked.
                      type: string
                  required:
                  - name
                  - reply
                  - time
                  - via
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              completionTime:
                description: CompletionTime is set once the phase is final.
                format: date-time
                type: string
              conditions:
                description: Conditions always include Ready, whose message names
                  the cause and the next step.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failureReason:
                description: FailureReason repeats the Ready condition's reason for
                  an operation that did not succeed.
                type: string
              fence:
                description: Fence is Waiting, Held or Disrupting, and in the end
                  Released or Quarantined.
                type: string
              installedVersion:
                description: InstalledVersion is the device's full name for the target.
                type: string
              maintenance:
                description: Maintenance is the manager's word that the Node is tainted.
                properties:
                  appWorker:
                    description: AppWorker must acknowledge first. It is empty if
                      no worker can change the device's apps.
                    type: string
                  time:
                    description: Time is when the manager said so.
                    format: date-time
                    type: string
                required:
                - time
                type: object
              members:
                description: Members lists each member of a stack, or the one chassis.
                  A member that did not return has no version.
                items:
                  description: Member is one chassis.
                  properties:
                    name:
                      type: string
                    version:
                      description: Version is the one that it runs.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              networkAfter:
                description: |-
                  NetworkAfter is read when the upgrade succeeds, and again for half an hour while it lacks something
                  of networkBefore. A new value of the annotation cisco.vk/resync has it read once more.
                properties:
                  interfacesUp:
                    description: InterfacesUp is sorted.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  neighbors:
                    description: Neighbors is sorted. OSPF neighbours count in the
                      states full and two-way.
                    items:
                      description: Neighbor is a device at the other end of a link.
                      properties:
                        interface:
                          description: Interface is the local one.
                          type: string
                        name:
                          description: Name is a host name, or for OSPF a router id.
                          type: string
                        protocol:
                          description: Protocol is CDP, LLDP or OSPF.
                          type: string
                      required:
                      - interface
                      - name
                      - protocol
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  resync:
                    description: Resync is the value of the annotation cisco.vk/resync
                      that this reading answers.
                    type: string
                  time:
                    format: date-time
                    type: string
                  unread:
                    description: 'Unread names what the device would not show: Interfaces,
                      CDP, LLDP or OSPF.'
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - time
                type: object
              networkBefore:
                description: NetworkBefore is read when the activation is first tried,
                  and anew if the upgrade then waits for another window.
                properties:
                  interfacesUp:
                    description: InterfacesUp is sorted.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  neighbors:
                    description: Neighbors is sorted. OSPF neighbours count in the
                      states full and two-way.
                    items:
                      description: Neighbor is a device at the other end of a link.
                      properties:
                        interface:
                          description: Interface is the local one.
                          type: string
                        name:
                          description: Name is a host name, or for OSPF a router id.
                          type: string
                        protocol:
                          description: Protocol is CDP, LLDP or OSPF.
                          type: string
                      required:
                      - interface
                      - name
                      - protocol
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  resync:
                    description: Resync is the value of the annotation cisco.vk/resync
                      that this reading answers.
                    type: string
                  time:
                    format: date-time
                    type: string
                  unread:
                    description: 'Unread names what the device would not show: Interfaces,
                      CDP, LLDP or OSPF.'
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - time
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: Phase sums the conditions up in one word.
                type: string
              previousVersion:
                description: PreviousVersion is what it ran before the activation,
                  and what a rollback returns to.
                type: string
              queueTime:
                description: QueueTime orders the operations that were created in
                  the same second.
                format: date-time
                type: string
              runningVersion:
                description: RunningVersion is what the device ran when it was last
                  asked.
                type: string
              startTime:
                description: StartTime is when the operation first got the fence.
                format: date-time
                type: string
              step:
                description: Step is the state of the operation's state machine.
                type: string
              stepTime:
                description: StepTime is when the step began.
                format: date-time
                type: string
              transferProgress:
                description: TransferProgress counts the bytes of the image that have
                  been read.
                properties:
                  bytes:
                    format: int64
                    type: integer
                  percent:
                    description: Percent is of totalBytes.
                    format: int32
                    type: integer
                  totalBytes:
                    description: TotalBytes is unset if the server does not say.
                    format: int64
                    type: integer
                required:
                - bytes
                - percent
                type: object
              verifiedSHA256:
                description: VerifiedSHA256 is set once the whole image has been read
                  and has matched.
                type: string
              via:
                description: 'Via is the protocol of the latest call: gNOI, RESTCONF,
                  CLI, SCP, or None if the device has no way.'
                type: string
              wrongVersion:
                description: WrongVersion says what booted, if that led to a rollback.
                type: string
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .status.maintenance.appWorker
    served: true
    storage: true
    subresources:
      status: {}
